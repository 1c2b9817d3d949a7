#include <set>

#include "client/c_api/bridge.h"
#include "client/scene/shown_scene.h"
#include "crumple/playback.h"
#include "server/replay/verify.h"
#include "tests/server/hosting/stream_fixture.h"
#include "tests/support/shooting_range.h"

namespace crumple::testing {
namespace {

using namespace sim::literals;

TEST(Shooting, At150MillisecondsNinetyNineOfAHundredHitTheSameLimb) {
    const content::Scratch scratch;
    const ShootingRange::Score score = ShootingRange(scratch.folder() / "range.crlog", {.delay = 75ms}, 7).shoot(8);
    EXPECT_GT(score.shots, 1'000);
    EXPECT_GE(score.same_limb, score.shots * 0.99);
}

class Square : public Stream {
protected:
    Square()
        : Stream(scene_of(R"(
body = [
  { name = "ground", motion = "static", shape.box = [300, 1, 300], position = [0, -0.5, 0] },
  { name = "ledge", motion = "static", shape.box = [2, 1.4, 8], position = [0, 0.7, -8] },
  { name = "bag", shape.box = [0.4, 0.3, 0.2], mass = 20, position = [0, 0.15, 0.8] },
]
character = [{ name = "ann" }, { name = "bob", position = [6, 0, 0] }]
vehicle = [{ name = "car", type = "sedan", position = [4, 0, 0], seat = false }]
)")) {}

    Player& arrive() {
        Player& player = join_by_hand({.delay = 75ms}, {"default"}, {.simulate_cloth = false});
        game.run(1.5);
        return player;
    }

    void hold(Player& player, const Input& input, double seconds, const std::function<void()>& each_frame = [] {}) {
        player.connection.set_input(input);
        game.run(seconds, each_frame);
    }

    const Body& shown(const Player& player, std::string_view name) { return shown_body(player, entity(name)); }
};

TEST_F(Square, AimIsShownAtOnceToItsPlayerAndSoonToOthersAndInTheLog) {
    Player& ann = arrive();
    hold(ann, {.aim = {{-2.5F, 0.4F}}}, 0.05);
    EXPECT_NEAR(own_car(ann).aim.value()[0], -2.5, 0.001);
    game.run(0.5);
    Player& late = join_by_hand({}, spectator);
    hold(ann, {.aim = {{-2.5F, -0.7F}}}, 1);
    EXPECT_NEAR(shown(late, "ann").aim.value()[0], -2.5, 0.02);
    EXPECT_NEAR(shown(late, "ann").aim.value()[1], -0.7, 0.02) << "though nothing else of it has moved";
    EXPECT_EQ(shown(late, "bob").aim, std::nullopt);

    const std::uint32_t capsule = own_car(ann).id;
    game.session().close();
    EXPECT_TRUE(server::verify_log(scratch.folder() / "game.crlog").ok());
    Playback playback((scratch.folder() / "game.crlog").string());
    playback.seek(static_cast<double>(playback.last_tick()));
    EXPECT_NEAR(playback.view().find_body(capsule)->aim.value()[1], -0.7, 0.002);
    EXPECT_TRUE(playback.view().find_body(capsule)->wheels.empty());
}

TEST_F(Square, ATunedSprintAndAMantleArePredictedWithTheirLoad) {
    Player& ann = arrive();
    game.session().submit(
        {sim::CharacterCommand{sim::TuneCharacter{.target = sim::EntityId{entity("ann")}, .sprint_speed = 6_mps}}});
    hold(ann, {.grab = true}, 0.6);
    hold(ann, {.posture = Posture::kCrouch}, 0.05);
    EXPECT_EQ(ann.connection.view().characters().front().posture, Posture::kCrouch) << "before the server has heard";
    hold(ann, {.walk = {0, -1}, .aim = {{1, 0}}, .sprint = true, .mantle = true}, 1.8, [&] {
        ASSERT_LT(ann.connection.statistics().correction_m, 0.03);
        const Body& own = own_car(ann);
        const Body& bag = shown(ann, "bag");
        ASSERT_LT(std::hypot(bag.position[0] - own.position[0], bag.position[2] - own.position[2]), 0.35);
    });
    EXPECT_NEAR(own_car(ann).position[1], 1.4, 0.01);
    EXPECT_NEAR(speed_of(own_car(ann)), 6, 0.05);
}

TEST_F(Square, APassengerStaysInItsPlaceAndDoesNotSteerItsOwnPrediction) {
    Player& ann = arrive();
    Player& bob = arrive();
    hold(bob, {.use = true}, 0.3);
    hold(ann, {.grab = true}, 0.1);
    hold(ann, {.walk = {1, 0}}, 0.6);
    hold(ann, {.use = true}, 0.6);
    hold(bob, {.throttle = 1}, 0.5);
    Player& late = join_by_hand({}, spectator);
    hold(ann, {.throttle = -1, .steer = 1}, 1);
    EXPECT_LT(ann.connection.statistics().correction_m, 0.02);
    for (const Player* player : {&ann, &bob, &late}) {
        EXPECT_EQ(player->connection.view().seating_of(entity("ann")).value().place, 1U);
        const glm::vec3 place = client::frame_of(shown(*player, "car")).to_local(shown(*player, "ann").position);
        EXPECT_LT(length(place - glm::vec3(-0.37F, 0.33F, 0.2F)), 0.001);
        EXPECT_LT(distance(shown(*player, "bag").position, shown(*player, "ann").position), 0.6);
    }
    EXPECT_GT(speed_of(shown(late, "car")), 3);
}

TEST_F(Square, AViewsRayMeetsWhatTheServersDoes) {
    Player& watcher = join_by_hand({}, spectator);
    game.session().submit({sim::CharacterCommand{sim::EnterVehicle{sim::EntityId{entity("bob")}}}});
    game.session().submit({sim::VehicleCommand{sim::RemovePart{sim::EntityId{entity("car")}, "window_left"}}});
    game.session().submit({sim::CharacterCommand{sim::Ragdoll{sim::EntityId{entity("ann")}}}});
    game.run(4);
    const View& view = watcher.connection.view();
    const crumple_ray through_window{.from = {9, 1.22, 0}, .to = {0, 1.22, 0}};
    crumple_ray_hit hit{};
    ASSERT_EQ(crumple_view_cast_ray(client::bridge::handle_of(view), &through_window, sizeof through_window, &hit,
                                    sizeof hit),
              1);
    EXPECT_EQ(hit.entity, entity("bob"));
    EXPECT_STREQ(hit.limb, "head");
    EXPECT_NEAR(hit.distance, 9 - 4.47, 0.01);
    EXPECT_EQ(view.cast_ray({{1, 1.22, 0}, {9, 1.22, 0}}).value().entity, entity("car")) << "that window is whole";

    const std::array head = std::ranges::find(view.bodies(), "head", &Body::part)->position;
    const Ray down{{head[0], 5, head[2]}, {head[0], -5, head[2]}};
    EXPECT_EQ(view.cast_ray(down).value().entity, entity("ann"));
    EXPECT_NE(view.cast_ray(down).value().limb, "");
    const std::array ignore{entity("ann"), entity("bag")};
    EXPECT_NEAR(view.cast_ray({.from = down.from, .to = down.to, .ignore = ignore}).value().distance, 5, 0.001);
    EXPECT_EQ(view.cast_ray({.from = down.from, .to = down.to, .mask = 2}), std::nullopt);
    EXPECT_EQ(view.cast_ray({{NAN, 0, 0}, {1e300, 0, 0}}), std::nullopt);
}

TEST(BotsOnFoot, WalkRoundWallsToACarDriveItGetOutAimAndPressButtons) {
    const content::Scratch scratch;
    FakeGame game(scene_of(R"(
body = [
  { name = "ground", motion = "static", shape.box = [400, 1, 400], position = [0, -0.5, 0] },
  { name = "front", motion = "static", shape.box = [8, 3, 0.3], position = [0, 1.5, 3] },
  { name = "left", motion = "static", shape.box = [0.3, 3, 4], position = [4, 1.5, 1] },
  { name = "right", motion = "static", shape.box = [0.3, 3, 4], position = [-4, 1.5, 1] },
]
character = [{ name = "a", position = [-2, 0, 0] }, { name = "b", position = [2, 0, 0] }]
vehicle = [{ name = "car", type = "sedan", position = [0, 0, 9], seat = false }]
)"),
                  scratch.folder() / "game.crlog");
    std::set<bool> boardings;
    int presses = 0;
    double fastest = 0;
    game.on_tick = [&] {
        for (const sim::Event& event : game.world().events()) {
            presses += std::holds_alternative<sim::GameInput>(event.what) ? 1 : 0;
            const auto* own = std::get_if<sim::CharacterEvent>(&event.what);
            if (const auto* boarding = std::get_if<sim::BoardingEvent>(own)) boardings.insert(boarding->entered);
        }
        const sim::BodyId car = game.world().core().main_body(*game.world().find_entity("car"));
        fastest = std::max(fastest, protocol::real_length(game.world().motion(car).velocity));
    };
    const Player& first = game.join({.delay = 40ms});
    game.join({.delay = 40ms});
    for (int second = 0; second < 60 && boardings.size() < 2; ++second) game.run(1);
    EXPECT_EQ(boardings.size(), 2U);
    EXPECT_GT(fastest, 5);
    EXPECT_GT(presses, 20);
    EXPECT_TRUE(own_car(first).aim.has_value());
}

}  // namespace
}  // namespace crumple::testing
