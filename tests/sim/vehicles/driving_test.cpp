#include <gmock/gmock.h>

#include "crumple/error.h"
#include "sim/vehicles/tyre.h"
#include "sim/world/snapshot.h"
#include "tests/sim/vehicles/proving_ground.h"

namespace crumple::content {
namespace {

using ::testing::AllOf;
using testing::Gt;
using testing::Lt;

constexpr double kHundredKmh = 100 / 3.6;

auto between(double low, double high) { return AllOf(Gt(low), Lt(high)); }
std::string sedan_type_with(std::string_view keys) { return fmt::format("{{ based_on = 'sedan', {} }}", keys); }
std::string moving_at(double speed) { return fmt::format("velocity = [0, 0, {}]", speed); }
sim::VehicleState state_of(const ProvingGround& test) { return test.world.snapshot().vehicles.at(0); }

double stopping_distance(ProvingGround& test) {
    test.drive({.brake = tuning(1)});
    test.run_until([&] { return test.speed() < 0.01; }, 30);
    return test.position().z;
}

// Holds a speed with the throttle for a while, and gives the radius of the path at the end.
double circle(ProvingGround& test, double speed, double steer, double seconds) {
    test.run(seconds, [&] {
        test.drive({.throttle = tuning(std::clamp(0.2 + speed - test.speed(), 0.0, 1.0)), .steer = tuning(steer)});
    });
    return test.speed() / std::abs(to_double(test.motion().angular_velocity.y));
}

TEST(Sedan, ReachesAHundredInAStraightLineAtAnyTickRate) {
    for (const int tick_rate : {10, 20, 60, 144}) {
        ProvingGround test(fmt::format("world.tick_rate = {}\n", tick_rate) + ground() + vehicle());
        test.drive({.throttle = tuning(1)});
        EXPECT_THAT(test.run_until([&] { return test.speed() >= kHundredKmh; }, 20), between(6, 12)) << tick_rate;
        EXPECT_NEAR(test.position().x, 0, 0.05);
    }
}

TEST(Sedan, StopsFromAHundredAndStaysStopped) {
    ProvingGround test(ground() + vehicle("'sedan'", moving_at(kHundredKmh)));
    EXPECT_THAT(stopping_distance(test), between(35, 55));
    test.run(2);
    const Vec3d stopped = test.position();
    test.run(5);
    EXPECT_LT(length(test.position() - stopped), 0.001);
}

TEST(Sedan, BrakesWithinTheFrictionOfTheSurface) {
    for (const double surface : {0.04, 0.25, 0.6}) {
        const double ideal = 15 * 15 / (2 * kGravity * std::sqrt(surface));
        ProvingGround test(ground(surface) + vehicle("'sedan'", moving_at(15)));
        const double distance = stopping_distance(test);
        EXPECT_NEAR(distance, ideal, 0.08 * ideal) << surface;
        ProvingGround locked(ground(surface) + vehicle(sedan_type_with("anti_lock = false"), moving_at(15)));
        EXPECT_GT(stopping_distance(locked), 1.05 * distance) << surface;
    }
}

TEST(Sedan, HoldsOnASlopeWhicheverWayItFaces) {
    for (const std::string_view rotation : {"[25, 0, 0]", "[-25, 0, 0]", "[0, 0, 25]"}) {
        const std::string turned = fmt::format("rotation = {}", rotation);
        ProvingGround test(
            "world.sleep = false\n" + vehicle("'sedan'", turned) +
            body(
                "slope",
                "motion = 'static'\nfriction = 1\nshape.compound = [{ box = [50, 1, 50], position = [0, -0.5, 0] }]\n" +
                    turned));
        test.drive({.brake = tuning(1)});
        test.run(3);
        const Vec3d start = test.position();
        test.run(30);
        EXPECT_LT(length(test.position() - start), 0.002) << rotation;
    }
}

TEST(Vehicle, SleepsAtItsHeightAndWakesOnInputOrWhenItsGroundGoes) {
    for (const std::string_view type : {"'sedan'", "'truck'"}) {
        ProvingGround test(ground() + vehicle(type, "position = [0, 0.2, 0]"));
        EXPECT_LT(test.run_until([&] { return test.motion().asleep; }, 5), 3) << type;
        EXPECT_NEAR(test.position().y, 0, 0.005);
        test.drive({.steer = tuning(1)});
        test.step();
        EXPECT_FALSE(test.motion().asleep);
        EXPECT_LT(test.run_until([&] { return test.motion().asleep; }, 5), 3);
        test.send(sim::Remove{test.entity("ground")});
        test.run(1);
        EXPECT_LT(test.position().y, -4);
    }
}

TEST(Sedan, SteersRoundOneCentre) {
    ProvingGround test(ground() + vehicle());
    test.drive({.steer = tuning(1)});
    test.run(1);
    const std::vector<sim::WheelPose> wheels = test.motion().wheels;
    ASSERT_EQ(wheels.size(), 4U);
    EXPECT_NEAR(1 / std::tan(to_double(wheels[0].steer)) - 1 / std::tan(to_double(wheels[1].steer)), 1.55 / 2.7, 0.001);
    EXPECT_EQ(wheels[2].steer, sim::Angle{});
    EXPECT_TRUE(std::ranges::all_of(wheels, &sim::WheelPose::contact));
}

TEST(Sedan, HoldsACircleToTheRightAndLeansOutOfIt) {
    for (const double speed : {3.0, 8.0, 12.0}) {
        ProvingGround test(ground() + vehicle("'sedan'", moving_at(speed)));
        const double radius = circle(test, speed, 0.3, 5);
        EXPECT_LT(to_double(test.motion().angular_velocity.y), 0);
        EXPECT_NEAR(circle(test, speed, 0.3, 5), radius, 0.02 * radius) << speed;
        const std::vector<sim::WheelPose> wheels = test.motion().wheels;
        EXPECT_THAT(radius * std::tan(to_double(wheels[0].steer + wheels[1].steer) / 2) / 2.7, between(0.98, 1.35))
            << speed;
        EXPECT_LT(wheels[0].drop, wheels[1].drop);
    }
}

TEST(Sedan, UndersteersMoreAsItsMassMovesForward) {
    double last = 0;
    for (const double z : {-0.1, 0.15, 0.4}) {
        ProvingGround test(ground() +
                           vehicle(sedan_type_with(fmt::format("centre_of_mass = [0, 0.5, {}]", z)), moving_at(18)));
        const double radius = circle(test, 18, 0.12, 6);
        EXPECT_GT(radius, 1.03 * last) << z;
        last = radius;
    }
}

TEST(Sedan, LeansLessWithStifferAntiRollBars) {
    const auto lean = [](double bar) {
        ProvingGround test(
            ground() + vehicle(sedan_type_with(fmt::format(
                                   "axle = [{{ suspension.anti_roll = {0} }}, {{ suspension.anti_roll = {0} }}]", bar)),
                               moving_at(10)));
        circle(test, 10, 0.3, 4);
        return std::abs(test.axis(sim::kAxisX).y);
    };
    EXPECT_NEAR(lean(0) / lean(1), 2, 0.2);
}

TEST(Sedan, BrakesThenReversesOnANegativeThrottle) {
    ProvingGround test(ground() + vehicle("'sedan'", moving_at(10)));
    test.drive({.throttle = tuning(-1)});
    EXPECT_LT(test.run_until([&] { return test.velocity().z < -3; }, 10), 3);
}

TEST(Sedan, LocksOnlyItsRearWheelsWithTheHandbrake) {
    ProvingGround test(ground() + vehicle("'sedan'", moving_at(15)));
    test.drive({.handbrake = true});
    test.run(0.5);
    const sim::VehicleState state = state_of(test);
    EXPECT_NEAR(to_double(state.wheels[0].spin) * 0.32, test.speed(), 0.3);
    EXPECT_EQ(to_double(state.wheels[2].spin), 0);
}

TEST(Sedan, IsShakenButNotLaunchedByBricks) {
    std::string bricks;
    for (int brick = 0; brick < 240; ++brick) {
        bricks += body(
            fmt::format("brick{}", brick),
            fmt::format(
                "shape.box = [0.215, 0.065, 0.1]\ndensity = 1900\nposition = [{}, 0.0325, {}]\nrotation = [0, {}, 0]",
                (brick % 8 - 3.5) * 0.28, 5 + brick * 0.07, brick * 37 % 180));
    }
    for (const double speed : {10.0, 25.0, 45.0}) {
        ProvingGround test(ground() + bricks + vehicle("'sedan'", moving_at(speed)));
        double highest = 0;
        double fastest = 0;
        test.run(30 / speed, [&] {
            highest = std::max(highest, test.position().y);
            fastest = std::max(fastest, test.velocity().y);
        });
        EXPECT_LT(highest, 0.25) << speed;
        EXPECT_THAT(fastest, between(0.05, 1.5)) << speed;
        EXPECT_GT(test.axis(sim::kAxisY).y, 0.98);
    }
}

TEST(Sedan, ClimbsAKerb) {
    for (const double height : {0.05, 0.1, 0.15}) {
        ProvingGround test(
            ground() + vehicle() +
            body("pavement",
                 fmt::format("motion = 'static'\nshape.box = [20, {}, 100]\nposition = [0, 0, 54]", 2 * height)));
        test.drive({.throttle = tuning(0.6)});
        EXPECT_LT(test.run_until([&] { return test.position().z > 12; }, 10), 10);
        EXPECT_NEAR(test.position().y, height, 0.02);
    }
}

TEST(Sedan, DrivesOverAMeshAsOverABox) {
    const Scratch folder;
    std::string road;
    for (int row = 0; row <= 60; ++row) road += fmt::format("v -5 0 {0}\nv 0.7 0 {0}\nv 5 0 {0}\n", 2 * row - 5);
    for (int corner = 1; corner < 180; corner += corner % 3 == 1 ? 1 : 2)
        road += fmt::format("f {} {} {} {}\n", corner, corner + 3, corner + 4, corner + 1);
    ProvingGround mesh(vehicle() + body("road", fmt::format("motion = 'static'\nfriction = 1\nshape.mesh = '{}'",
                                                            folder.write("road.obj", road).string())));
    ProvingGround box(vehicle() + ground());
    for (ProvingGround* test : {&mesh, &box}) {
        test->drive({.throttle = tuning(1)});
        test->run(6);
    }
    EXPECT_LT(length(mesh.position() - box.position()), 0.05);
}

TEST(Sedan, PushesBackOnWhatItStandsOn) {
    ProvingGround test(ground(0) + vehicle(sedan_type_with("aerodynamics.drag = 0"), "position = [0, 0.4, -10]") +
                       body("raft", "shape.box = [6, 0.4, 40]\nposition = [0, 0.2, 0]\nmass = 2800\nfriction = 1"));
    test.drive({.throttle = tuning(1)});
    test.run(2);
    EXPECT_GT(test.velocity().z, 4);
    EXPECT_NEAR(test.velocity("raft").z, -test.velocity().z / 2, 0.02);
}

TEST(Sedan, SlowsByItsDragAndIsPressedDownByItsDownforce) {
    ProvingGround test(ground() +
                       vehicle(sedan_type_with("aerodynamics = { drag = 2, downforce = 2 }"), moving_at(50)));
    test.drive({.clutch = tuning(1)});
    test.run(1);
    const double speed = test.speed();
    const double air = 0.6 * 2 * speed * speed;
    const double omega = 2 * std::numbers::pi * 1.55;
    EXPECT_NEAR(test.position().y, -air / (1400 * omega * omega), 0.002);
    test.run(0.1);
    const double expected = (air + 0.015 * (1400 * kGravity + air)) / (1400 + 4 * 12);
    EXPECT_NEAR((speed - test.speed()) / 0.1, expected, 0.02 * expected);
}

TEST(Drivetrain, ALockedDifferentialPullsBestWithOneSideOnIce) {
    const std::string split =
        body("ice", "motion = 'static'\nfriction = 0\nshape.box = [50, 1, 400]\nposition = [25, -0.5, 0]") +
        body("road", "motion = 'static'\nfriction = 1\nshape.box = [50, 1, 400]\nposition = [-25, -0.5, 0]");
    std::vector<double> speeds;
    for (const std::string_view kind : {"open", "limited_slip", "locked"}) {
        ProvingGround test(split + vehicle(sedan_type_with(fmt::format(
                                       "axle = [{{ differential = {{ kind = '{}', preload = 400 }} }}, {{}}]", kind))));
        test.drive({.throttle = tuning(1)});
        test.run(1.5);
        speeds.push_back(test.speed());
    }
    EXPECT_LT(speeds[0], 0.3);
    EXPECT_GT(speeds[1], speeds[0] + 0.3);
    EXPECT_GT(speeds[2], speeds[1] + 0.3);
}

TEST(Drivetrain, AllWheelDriveUsesAllOfTheGrip) {
    const auto speed_with = [](int front, int rear) {
        ProvingGround test(
            ground(0.04) +
            vehicle(sedan_type_with(fmt::format(
                "centre_differential.kind = 'locked', axle = [{{ drive = {} }}, {{ drive = {} }}]", front, rear))));
        test.drive({.throttle = tuning(1)});
        test.run(3);
        return test.speed();
    };
    const double all = speed_with(1, 1);
    EXPECT_THAT(all / (0.2 * kGravity * 3), between(0.75, 1.05));
    EXPECT_THAT(speed_with(1, 0) / all, between(0.4, 0.6));
    EXPECT_THAT(speed_with(0, 1) / all, between(0.4, 0.6));
}

TEST(Drivetrain, AManualGearboxStaysInItsGear) {
    ProvingGround test(ground() + vehicle(sedan_type_with("gearbox.automatic = false")));
    for (const sim::Controls& idle :
         {sim::Controls{.throttle = tuning(1)}, {.throttle = tuning(1), .gear = 1, .clutch = tuning(1)}}) {
        test.drive(idle);
        test.run(1);
        EXPECT_LT(test.speed(), 0.01);
        EXPECT_GT(to_double(state_of(test).powertrain.rpm), 6'000);
    }
    for (const auto& [gear, ratio] : {std::pair<std::int8_t, double>{1, 3.2}, {2, 1.9}}) {
        test.drive({.throttle = tuning(1), .gear = gear});
        test.run(8);
        const double at_cut_off = 6'600 * std::numbers::pi / 30 / (ratio * 3.8) * 0.32;
        EXPECT_NEAR(test.speed(), at_cut_off, 0.03 * at_cut_off);
    }
}

TEST(Tyre, GripRisesToItsPeakAndFallsToItsSlidingShare) {
    const sim::Tyre tyre;
    for (int tenths = 0; tenths < 60; ++tenths) {
        const sim::Tuning change =
            grip_curve(tyre, tuning((tenths + 1) / 10.0)) - grip_curve(tyre, tuning(tenths / 10.0));
        EXPECT_EQ(change > sim::Tuning{}, tenths < 10) << tenths;
    }
    EXPECT_EQ(grip_curve(tyre, tuning(1)), tuning(1));
    EXPECT_EQ(grip_curve(tyre, tuning(30'000)), tyre.sliding_grip);
}

TEST(DriftExample, SlidesWithoutSpinningAndBoostsUntilItsTankIsEmpty) {
    const std::string type = "'" CRUMPLE_SOURCE_DIR "/examples/drift_car.toml'";
    ProvingGround test(ground() + vehicle(type));
    test.scene.commands = load_scene(CRUMPLE_SOURCE_DIR "/examples/drift.toml").scene.commands;
    int sliding_ticks = 0;
    test.run(6.5, [&] {
        const double alignment = test.speed() > 3 ? dot(normalised(test.velocity()), test.axis(sim::kAxisZ)) : 1;
        EXPECT_GT(alignment, 0.3);
        sliding_ticks += alignment < 0.96 ? 1 : 0;
    });
    EXPECT_GT(sliding_ticks, 60);

    ProvingGround boosted(ground() + vehicle(type));
    boosted.drive({.boost = true, .clutch = tuning(1)});
    boosted.run(2.5);
    const double top = boosted.speed();
    EXPECT_NEAR(top, 9'000 * 2.5 / 1'250, 0.8);
    boosted.run(1);
    EXPECT_LT(boosted.speed(), top);
}

TEST(Vehicle, TakesAnyControlsAndRefusesOtherTargets) {
    ProvingGround test(ground() + vehicle("'truck'"));
    sim::Random random{3};
    const auto any = [&] { return sim::Tuning{static_cast<std::int32_t>(random.next()) >> random.below(20)}; };
    for (int change = 0; change < 100; ++change) {
        test.drive({any(), any(), any(), random.below(2) == 0, random.below(2) == 0,
                    static_cast<std::int8_t>(random.next()), any()});
        test.run(0.1);
        ASSERT_LT(test.speed(), 30);
    }
    EXPECT_EQ(sim::World(test.world.snapshot()).hash(), test.world.hash());
    test.drive({}, "ground");
    test.step();
    EXPECT_TRUE(std::holds_alternative<sim::RefusedEvent>(test.world.events().at(0).what));
}

TEST(Vehicle, ASnapshotWithAWheelOnItsOwnChassisIsRefused) {
    sim::Snapshot snapshot = ProvingGround(vehicle()).world.snapshot();
    snapshot.vehicles.at(0).wheels.at(0).ground = snapshot.vehicles.at(0).body;
    EXPECT_THROW(sim::World{snapshot}, InputError);
}

TEST(Vehicle, ARopeToTheWorldStillHoldsItAfterItsWheelsHaveLanded) {
    ProvingGround test(ground() + vehicle() +
                       "[[joint]]\nname = 'rope'\ntype = 'rope'\nbody = 'car'\nposition = [0, 5, 0]\n");
    test.run(0.2);
    test.send(sim::Remove{test.entity("ground")});
    test.run(2);
    EXPECT_GT(test.position().y, -0.5);
}

}  // namespace
}  // namespace crumple::content
