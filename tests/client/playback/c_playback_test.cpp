#include "crumple/c_playback.h"

#include <gmock/gmock.h>

#include "crumple/playback.h"
#include "tests/content/support/scratch.h"
#include "tests/support/fake_game.h"
#include "tests/support/scripted_world.h"
#include "tests/support/yard_scene.h"

namespace crumple {
namespace {

using PlaybackHandle = std::unique_ptr<crumple_playback, decltype(&crumple_playback_destroy)>;

PlaybackHandle open_from_c(const std::string& file) {
    return {crumple_playback_create(file.c_str(), nullptr, 0, nullptr, 0), crumple_playback_destroy};
}

TEST(CPlayback, HasWhatTheCppOneHas) {
    const content::Scratch scratch;
    const std::string file = scratch.folder() / "yard.crlog";
    {
        testing::FakeGame game(testing::load_text(testing::kYardScene).scene, file);
        testing::FakeGame::Player& player = game.join();
        player.driver.reset();
        player.connection.set_input({.throttle = 1, .handbrake = true, .gear = -1, .buttons = 5});
        game.run(2);
        game.session().close();
    }
    Playback expected(file);
    const PlaybackHandle handle = open_from_c(file);
    crumple_playback* playback = handle.get();
    const crumple_view* view = crumple_playback_view(playback);
    EXPECT_EQ(crumple_playback_first_tick(playback), expected.first_tick());
    EXPECT_EQ(crumple_playback_last_tick(playback), expected.last_tick());
    EXPECT_STREQ(crumple_playback_warning(playback), "");

    std::vector<crumple_timeline_event> events(crumple_playback_events(playback, nullptr, 0, 0));
    ASSERT_EQ(crumple_playback_events(playback, events.data(), events.size(), sizeof events[0]),
              expected.events().size());
    ASSERT_GT(events.size(), 2U);
    for (std::size_t i = 0; i < events.size(); ++i) {
        const TimelineEvent& event = expected.events()[i];
        EXPECT_EQ(std::tuple(events[i].tick, events[i].type, events[i].entity, events[i].entity_name, events[i].by),
                  std::tuple(event.tick, event.type, event.entity, event.entity_name, event.by));
        EXPECT_EQ(events[i].has_position == 1 ? std::optional(std::to_array(events[i].position)) : std::nullopt,
                  event.position);
    }

    EXPECT_EQ(crumple_playback_players(playback, nullptr, 0, 0), 0U);
    ASSERT_EQ(crumple_playback_seek(playback, 60.5), 1);
    expected.seek(60.5);
    crumple_recorded_player player{};
    crumple_input input{};
    ASSERT_EQ(crumple_playback_players(playback, &player, 1, sizeof player), 1U);
    ASSERT_EQ(crumple_playback_inputs(playback, &input, 1, sizeof input), 1U);
    EXPECT_EQ(player.id, expected.players().at(0).id);
    EXPECT_EQ(std::pair(player.has_seat, player.seat), std::pair(1, expected.players().at(0).seat.value()));
    EXPECT_EQ(std::tuple(input.throttle, input.handbrake, input.gear, input.buttons), std::tuple(1.0F, 1, -1, 5U));

    crumple_playback_set_speed(playback, 2);
    EXPECT_EQ(crumple_playback_speed(playback), 2);
    crumple_playback_update(playback, 0.25);
    EXPECT_DOUBLE_EQ(crumple_view_tick(view), 90.5);
    crumple_playback_step(playback, -1);
    EXPECT_EQ(std::pair(crumple_view_tick(view), crumple_playback_paused(playback)), std::pair(90.0, 1));
    crumple_playback_set_paused(playback, 0);
    EXPECT_EQ(crumple_playback_paused(playback), 0);
}

TEST(CPlayback, SaysWhyItFailsAtOnceOrLater) {
    const content::Scratch scratch;
    std::array<char, 256> error{};
    EXPECT_EQ(
        crumple_playback_create(scratch.write("junk.crlog", "junk").c_str(), nullptr, 0, error.data(), error.size()),
        nullptr);
    EXPECT_THAT(error.data(), ::testing::HasSubstr("junk.crlog: "));
    EXPECT_EQ(crumple_playback_create(nullptr, nullptr, 0, nullptr, 0), nullptr);
    EXPECT_EQ(crumple_playback_update(nullptr, 1), 0);
    EXPECT_EQ(crumple_playback_view(nullptr), nullptr);
    EXPECT_STREQ(crumple_playback_failure(nullptr), "");

    const protocol::Bytes log = testing::record_log(testing::load_text(testing::kYardScene).scene, 300);
    const PlaybackHandle playback = open_from_c(scratch.write("yard.crlog", std::string(log.begin(), log.end())));
    ASSERT_EQ(crumple_playback_seek(playback.get(), 290), 1);
    EXPECT_STREQ(crumple_playback_failure(playback.get()), "");
    scratch.write("yard.crlog", std::string(log.size(), 'x'));
    EXPECT_EQ(crumple_playback_seek(playback.get(), 5), 0);
    EXPECT_THAT(crumple_playback_failure(playback.get()), ::testing::HasSubstr("yard.crlog: "));
    EXPECT_EQ(crumple_playback_update(playback.get(), 0.1), 0);
}

}  // namespace
}  // namespace crumple
