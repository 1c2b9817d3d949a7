#include "server/world/past_poses.h"
#include "tests/server/hosting/stream_fixture.h"

namespace crumple::testing {
namespace {

class Scrapyard : public Stream {
protected:
    Scrapyard() : Stream(scene()) {}

    static sim::Scene scene() {
        return scene_of(R"(
body = [{ name = "ground", motion = "static", shape.box = [600, 1, 600], position = [0, -0.5, 0] }]
vehicle = [{ name = "car", type = "sedan" }]
command = [
  { tick = 60, shot = { from = [0, 1.2, -5], to = [0, 1.2, 0], damage = 10 } },
  { tick = 62, impact = { target = "car", point = [0, 0.6, 2.25], direction = [0, 0, -1], speed = 14 } },
  { tick = 64, burst_tyre = { target = "car", part = "wheel_2_right" } },
  { tick = 66, remove_part = { target = "car", part = "window_left" } },
  { tick = 68, open_part = { target = "car", part = "door_rear_right" } },
  { tick = 360, stop_engine = { target = "car" } },
]
)");
    }

    static const sim::DentRecord& dents_known_to(const Player& player) {
        return *player.connection.structure().bodies().at(sim::BodyId{own_car(player).id}).dents;
    }
};

TEST_F(Scrapyard, AWreckIsPredictedAndReachesItsDriverAndALateJoinerAlike) {
    Player& driver = join_by_hand({.delay = 50ms}, {"default"}, {.simulate_cloth = false});
    game.run(3);
    driver.connection.set_input({.throttle = 1, .steer = 0.3F});
    game.run(2.5, [&] { ASSERT_LT(driver.connection.statistics().correction_m, 0.1); });
    EXPECT_TRUE(own_car(driver).predicted);
    EXPECT_GT(speed_of(own_car(driver)), 3);
    driver.connection.set_input({.brake = 1});
    game.run(2);
    driver.connection.set_input({.throttle = 1});
    const Player& late = join_by_hand({}, spectator);
    game.run(2);
    EXPECT_LT(speed_of(own_car(driver)), 0.2);
    expect_same_world(driver);
    expect_same_world(late);
    const sim::DentRecord& dents = dents_known_to(driver);
    EXPECT_NE(dents.cracked & ~dents.missing, 0U);
    EXPECT_EQ(dents.burst_tyres, 1U << 3);
    EXPECT_TRUE(dents.engine_stopped);
}

TEST(PastRays, PassThroughAShatteredWindowWhereThePlayerSawIt) {
    sim::World world(scene_of(R"(
        body = [{ name = "ground", motion = "static", shape.box = [600, 1, 600], position = [0, -0.5, 0] }]
        vehicle = [{ name = "car", type = "sedan", velocity = [0, 0, 20] }])"));
    server::PastPoses past(world);
    const sim::RemovePart smash{*world.find_entity("car"), "window_left"};
    for (int tick = 0; tick < 20; ++tick) {
        world.step(std::array{sim::Command{sim::VehicleCommand{smash}}});
        past.observe(world);
    }
    const sim::Shot shot{.from = protocol::fixed_vector<sim::Coordinate>(std::array{5.0, 1.15, 0.0}),
                         .to = protocol::fixed_vector<sim::Coordinate>(std::array{-5.0, 1.15, 0.0}),
                         .damage = sim::Tuning::one()};
    world.step(std::array{past.judge(world, sim::Command{shot}, 0, sim::EntityId::kNone)});
    ASSERT_GE(world.events().size(), 3U);
    EXPECT_NEAR(protocol::real(std::get<sim::RaycastEvent>(world.events()[0].what).point.x), -0.79, 0.02);
    EXPECT_EQ(std::get<sim::WindowCrackedEvent>(std::get<sim::VehicleEvent>(world.events()[2].what)).part,
              "window_right");
}

}  // namespace
}  // namespace crumple::testing
