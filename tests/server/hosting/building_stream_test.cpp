#include "tests/content/breakables/house.h"
#include "tests/server/hosting/stream_fixture.h"

namespace crumple::testing {
namespace {

class Demolition : public Stream {
protected:
    Demolition() : Stream(scene()) {}

    static sim::Scene scene() {
        const content::Scratch files;
        std::string text = content::house_of_entities(2, 10);
        text += "[[body]]\nname = 'land'\nmotion = 'static'\nshape.mesh = '" +
                files.write("land.obj", "v -40 0 -40\nv -40 0 40\nv 40 0 40\nv 40 0 -40\nf 1 2 3 4\n").string() + "'\n";
        for (const std::string wall : {"east0", "west0", "north0"})
            text += "[[command]]\ntick = 60\nremove.target = '" + wall + "'\n";
        return scene_of(text);
    }

    std::size_t awake() { return game.world().statistics().awake_bodies; }
};

TEST_F(Demolition, OneWhoWatchesOneWhoJoinsAsItFallsAndOneWhoJoinsTheRuinsSeeTheSameBuilding) {
    const PathConditions path{.delay = 50ms};
    const Player& early = join_by_hand(path, spectator);
    game.run(2);
    const Player& amid = join_by_hand(path, spectator);
    game.run(0.8);
    ASSERT_EQ(amid.connection.status(), ClientStatus::kPlaying);
    ASSERT_GT(awake(), 0U);

    for (int second = 0; second < 30 && awake() > 0; ++second) game.run(1);
    ASSERT_EQ(awake(), 0U);
    const Player& late = join_by_hand(path, spectator);
    game.run(2);
    for (const Player* player : {&early, &amid, &late}) expect_same_world(*player);
    EXPECT_GT(game.session().status().totals.breaks, 0U);
    EXPECT_EQ(game.session().status().totals.structure_mismatches, 0U);
}

}  // namespace
}  // namespace crumple::testing
