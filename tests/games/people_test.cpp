// Where characters meet the calls of a game.
#include "tests/games/support.h"

namespace crumple::testing {
namespace {

class People : public ::testing::Test {
protected:
    void drive_off() {
        world.command(commands::Enter{.target = "ann", .vehicle = "a"});
        world.command(commands::Drive{.target = "a", .throttle = 1});
        world.command(commands::SetVelocity{.target = "a", .velocity = {0, 0, 15}});
        step(world, 10);
    }

    World world = World::parse(lot_scene + R"(
        character = [{ name = "ann", position = [2, 0, 0] }]
        prefab.hat.body = [{ name = "hat", shape.sphere = 0.1 }]
        prefab.zone.body = [{ name = "zone", motion = "static", sensor = true, shape.box = [4, 4, 4] }]
        place = [{ name = "hat", prefab = "hat", position = [3, 0.1, 0] }, { name = "zone", prefab = "zone", position = [50, 2, 50] }])");
};

TEST_F(People, ACarWhoseDriverIsRemovedStops) {
    drive_off();
    world.remove("ann");
    step(world, 360);
    EXPECT_NEAR(world.find("a")->velocity[2], 0, 0.1);
}

TEST_F(People, OneWhoseFastCarIsRemovedTumbles) {
    drive_off();
    world.remove("a");
    EXPECT_EQ(step_for<events::Ragdoll>(world, 60).at(0).cause, "tumble");
}

TEST_F(People, OneWhoIsFelledInACarFallsOut) {
    drive_off();
    world.command(commands::Ragdoll{.target = "ann", .limbs = {{.name = "tail"}}});
    step(world, 1);
    EXPECT_EQ(world.inspect("ann")->vehicle, "a");
    world.command(commands::Ragdoll{"ann"});
    step(world, 30);
    EXPECT_TRUE(world.inspect("ann")->down && world.inspect("a")->occupants.empty());
}

TEST_F(People, ASensorNoticesOneWhoComesToBeInItWithoutMoving) {
    const auto crossings = [&] {
        std::string all;
        for (const events::Sensor& event : step_for<events::Sensor>(world, 20)) {
            if (event.entity == "ann") all += event.sensor + (event.entered ? " in;" : " out;");
        }
        return all;
    };
    step(world, 20);
    world.teleport("ann", {{50, 0, 50}});
    EXPECT_EQ(crossings(), "zone in;");
    world.restore(world.save());
    world.teleport("zone", {{52.5, 2, 50}});
    EXPECT_EQ(crossings(), "zone out;");
    world.command(commands::Place{.name = "trap", .prefab = "zone", .position = {50, 2, 50}});
    EXPECT_EQ(crossings(), "trap in;");
}

TEST_F(People, AResetTakesOffWhatIsWornOrCarried) {
    for (const Command& take :
         {Command(commands::AttachToBone{"ann", "hat", "head"}), Command(commands::PickUp{"ann", "hat"})}) {
        for (const std::string_view what : {"hat", "ann", ""}) {
            world.command(take);
            step(world, 5);
            ASSERT_GT(world.find("hat")->pose.position[1], 0.5);
            what.empty() ? world.reset_scene() : void(world.reset(what));
            EXPECT_THAT(step_for<events::Refused>(world, 2), IsEmpty()) << what;
            // Or a loose hat could stay balanced on her head.
            world.teleport("ann", {{20, 0, 20}});
            step(world, 60);
            EXPECT_LT(world.find("hat")->pose.position[1], 0.2) << what;
            world.reset_scene();
            step(world, 2);
        }
    }
}

TEST_F(People, OneWhoIsRespawnedIsNotHauledBack) {
    world.teleport("ann", {{60, 0, 60}});
    world.command(commands::Attach{.name = "leash", .body = "ann", .position = {{60, 1, 61}}, .length = 3});
    step(world, 5);
    world.respawn("ann");
    step(world, 30);
    EXPECT_NEAR(world.find("ann")->pose.position[0], 2, 0.01);
}

}  // namespace
}  // namespace crumple::testing
