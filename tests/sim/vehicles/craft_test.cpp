#include <gmock/gmock.h>

#include "sim/math/random.h"
#include "sim/vehicles/foil.h"
#include "sim/world/snapshot.h"
#include "tests/sim/vehicles/proving_ground.h"

namespace crumple::content {
namespace {

using namespace sim::literals;

constexpr double kDegree = std::numbers::pi / 180;

double rate_of_right_turn(const ProvingGround& test) { return -to_double(test.motion().angular_velocity.y); }
double uprightness(const ProvingGround& test) { return test.axis(sim::kAxisY).y; }
bool is_on_wheels(const ProvingGround& test) {
    return std::ranges::any_of(test.motion().wheels, [](const sim::WheelPose& wheel) { return wheel.contact; });
}
std::string in_flight(std::string_view type, double speed, std::string_view more = "") {
    return vehicle(type, fmt::format("position = [0, 1000, 0]\nvelocity = [0, 0, {}]\n{}", speed, more));
}

TEST(Tank, TurnsOnTheSpotWithSteerAloneOnAnyGround) {
    for (const double friction : {0.1, 0.6, 1.0}) {
        for (const double steer : {-1.0, 0.3}) {
            ProvingGround test(ground(friction) + vehicle("'tank'"));
            test.run(1);
            ASSERT_TRUE(test.motion().asleep);
            test.drive({.steer = tuning(steer)});
            test.run(3);
            // Tracks 2.7 m apart differ by 3.5 m/s, and their ends must skid sideways.
            EXPECT_THAT(rate_of_right_turn(test) / (steer * 3.5 / 2.7),
                        ::testing::AllOf(testing::Gt(0.4), testing::Lt(1)))
                << friction;
            EXPECT_LT(length(test.position()), 0.05);
        }
    }
}

TEST(Tank, DrivesStraightAndBrakesWithinFrictionAtAnyTickRate) {
    for (const int rate : {20, 60, 144}) {
        ProvingGround test(ticking_at(rate) + ground(0.3) + vehicle("'tank'"));
        test.drive({.throttle = tuning(1)});
        test.run(5);
        const double speed = test.speed();
        const double start = test.position().z;
        EXPECT_GT(speed, 7);
        EXPECT_NEAR(test.position().x, 0, 0.05);
        test.drive({.brake = tuning(1)});
        EXPECT_LT(test.run_until([&] { return test.motion().asleep; }, 6), 6);
        EXPECT_NEAR((test.position().z - start) / (speed * speed / (2 * std::sqrt(1.2 * 0.3) * kGravity)), 1, 0.15);
    }
}

TEST(Tank, ClimbsStepsSlopesAndRubble) {
    for (const double height : {0.4, 1.0}) {
        ProvingGround test(
            ground() + vehicle("'tank'") +
            body("step", fmt::format("motion = 'static'\nshape.box = [20, {}, 60]\nposition = [0, {}, 35]", height,
                                     height / 2)));
        test.drive({.throttle = tuning(0.7)});
        test.run(7);
        EXPECT_NEAR(test.position().y, height, 0.03);
    }
    for (const double slope : {15, 30}) {
        ProvingGround test(fmt::format("world.gravity = [0, {}, {}]\n", -kGravity * std::cos(slope * kDegree),
                                       -kGravity * std::sin(slope * kDegree)) +
                           ground() + vehicle("'tank'"));
        test.drive({.throttle = tuning(1)});
        test.run(4);
        EXPECT_GT(test.position().z, 3) << slope;
    }
    std::string rubble;
    sim::Random random{1};
    for (int stone = 0; stone < 48; ++stone) {
        const Vec3d size = to_double(
            sim::Offset{random.between(0.3_m, 0.9_m), random.between(0.3_m, 0.7_m), random.between(0.3_m, 0.9_m)});
        rubble += body(std::to_string(stone),
                       fmt::format("shape.box = [{}, {}, {}]\ndensity = 2400\nposition = [{}, {}, {}]", size.x, size.y,
                                   size.z, stone % 6 - 2.5, 0.35 + 0.7 * (stone >= 24), 6 + stone / 6 % 4));
    }
    ProvingGround test(ground() + vehicle("'tank'") + rubble);
    test.drive({.throttle = tuning(1)});
    double highest = 0;
    EXPECT_LT(test.run_until(
                  [&] {
                      highest = std::max(highest, test.position().y);
                      return test.position().z > 15;
                  },
                  12),
              12);
    EXPECT_THAT(highest, ::testing::AllOf(testing::Gt(0.3), testing::Lt(1.5)));
}

TEST(Tank, DrivesOverAParkedCarAndCrushesIt) {
    for (const int angle : {0, 45, 90, 100, 180}) {
        ProvingGround test(
            ground() + vehicle("'tank'") +
            vehicle("'sedan'", fmt::format("position = [0, 0, 8]\nrotation = [0, {}, 0]", angle), "victim"));
        test.drive({.brake = tuning(1)}, "victim");
        test.drive({.throttle = tuning(1)});
        test.run(6, [&] { ASSERT_GT(uprightness(test), 0.85); });
        EXPECT_GT(test.position().z, test.position("victim").z + 6) << angle;
        EXPECT_GT(test.dent_depth("victim"), 0.2) << angle;
        EXPECT_LT(test.dent_depth(), 0.03);
    }
}

TEST(Boat, RightsItselfFromAnyAngleAndSleeps) {
    for (int angle = -150; angle <= 180; angle += 30) {
        for (const int axis : {0, 2}) {
            ProvingGround test(sea() + vehicle("'boat'", fmt::format("position = [0, 0.5, 0]\nrotation = [{}, 0, {}]",
                                                                     axis == 0 ? angle : 0, axis == 2 ? angle : 0)));
            test.run(8);
            EXPECT_GT(uprightness(test), 0.999) << angle << " about " << axis;
            if (angle == 0) {
                EXPECT_TRUE(test.motion().asleep);
            }
        }
    }
}

TEST(Boat, DrivesSteersBrakesAndReversesOnStillAndRoughWater) {
    for (const std::string_view waves : {"", "waves = [{ height = 0.6, length = 15, direction = [1, 0, 1] }]"}) {
        for (const double steer : {-1.0, 0.5}) {
            ProvingGround test(sea(waves) + vehicle("'boat'"));
            const auto stays_up = [&] { ASSERT_GT(uprightness(test), 0.8); };
            test.drive({.throttle = tuning(1)});
            test.run(6, stays_up);
            EXPECT_GT(test.position().z, 35);
            test.drive({.throttle = tuning(1), .steer = tuning(steer)});
            double turned = 0;
            test.run(4, [&] {
                stays_up();
                turned += rate_of_right_turn(test) / 60;
            });
            EXPECT_GT(turned / steer, 1.2);
            test.drive({.brake = tuning(1)});
            test.run(6);
            EXPECT_LT(test.speed(), waves.empty() ? 0.3 : 1.2);
            test.drive({.throttle = tuning(-1)});
            test.run(3, stays_up);
            EXPECT_LT(dot(test.velocity(), test.axis(sim::kAxisZ)), -3);
        }
    }
    ProvingGround beached(ground() + vehicle("'boat'"));
    beached.drive({.throttle = tuning(1)});
    beached.run(3);
    EXPECT_NEAR(beached.position().z, 0, 0.1);
}

TEST(Propeller, ReachesTheSpeedAtWhichItsThrustMeetsTheDrag) {
    for (const double throttle : {0.2, 1.0}) {
        ProvingGround test(
            "world.gravity = [0, 0, 0]\n" +
            vehicle("{ shape.box = [1, 1, 1], mass = 10, centre_of_mass = [0, 0, 0], aerodynamics.drag = 1, "
                    "propeller = [{ thrust = 1000, top_speed = 50 }] }"));
        test.drive({.throttle = tuning(throttle)});
        test.run(6);
        const double slope = 1000 * throttle / 50;
        EXPECT_NEAR(test.speed() / ((std::sqrt(slope * slope + 4 * 0.6 * 1000 * throttle) - slope) / 1.2), 1, 0.01);
    }
}

TEST(Foil, LiftsInStepWithItsAngleAndTheSquareOfItsSpeedUntilItStalls) {
    const sim::Foil wing{.area = sim::Area::of(10), .stall = sim::from_degrees(16_number)};
    const auto coefficients = [&](double speed, double degrees) {
        const Vec3d motion = Vec3d{0, -std::sin(degrees * kDegree), std::cos(degrees * kDegree)} * speed;
        const sim::FoilForce force = force_on(wing, from_double<sim::Speed>(motion), sim::kAirDensity, {});
        EXPECT_NEAR(dot(to_double(force.lift_direction), motion) / speed, 0, 0.0001);
        return std::pair{to_double(force.lift) / (6 * speed * speed), to_double(force.drag) / (6 * speed * speed)};
    };
    for (const double speed : {1, 30, 400}) {
        for (int degrees = -16; degrees <= 16; degrees += 4) {
            const double lift = 2 * std::numbers::pi * 6 / 8 * degrees * kDegree;
            EXPECT_NEAR(coefficients(speed, degrees).first, lift, 0.001);
            EXPECT_NEAR(coefficients(speed, degrees).second, 0.01 + lift * lift / (0.8 * std::numbers::pi * 6), 0.001);
        }
        EXPECT_LT(coefficients(speed, 24).first, coefficients(speed, 16).first / 2);
        EXPECT_NEAR(coefficients(speed, 90).second, 1.21, 0.001);
    }
}

TEST(Plane, TakesOffFliesLevelAndLandsOnThrottleAndBrakeAloneAtAnyTickRate) {
    for (const int rate : {15, 60}) {
        ProvingGround test(ticking_at(rate) + ground() + vehicle("'plane'", "position = [0, 0, -1900]"));
        test.drive({.throttle = tuning(1)});
        test.run_until([&] { return test.position().y > 1; }, 20);
        EXPECT_LT(test.position().z + 1900, 220);
        test.run(8);
        EXPECT_NEAR(test.velocity().y, 4, 0.4);
        test.drive({.throttle = tuning(0.6)});
        test.run(5);
        const double height = test.position().y;
        test.run(10);
        EXPECT_NEAR(test.position().y, height, 1.5);
        test.drive({});
        double sink = 0;
        test.run_until(
            [&] {
                sink = -test.velocity().y;
                return is_on_wheels(test);
            },
            40);
        EXPECT_LT(sink, 1.5);
        test.drive({.brake = tuning(1)});
        EXPECT_LT(test.run_until([&] { return test.motion().asleep; }, 15), 15);
        EXPECT_GT(uprightness(test), 0.999);
        EXPECT_NEAR(test.position().x, 0, 1);
        EXPECT_EQ(test.dent_depth(), 0);
    }
}

TEST(Plane, FliesLevelAtTheAngleThatBearsItsWeight) {
    for (const double throttle : {0.4, 0.55, 0.75}) {
        ProvingGround test(in_flight("'plane'", 38));
        test.drive({.throttle = tuning(throttle)});
        test.run(15);
        EXPECT_NEAR(test.velocity().y, 0, 0.1);
        const double attack = std::asin(test.axis(sim::kAxisZ).y) + 3 * kDegree;
        const double lift = 0.6 * test.speed() * test.speed() * 18 * 2 * std::numbers::pi * 7 / 9 * attack;
        EXPECT_NEAR(lift / (800 * kGravity), 1, 0.06) << "the tail bears the rest";
    }
}

TEST(Plane, TurnsAtTheRateOfItsBank) {
    for (const double steer : {-1.0, -0.4, 0.7}) {
        ProvingGround test(in_flight("'plane'", 42));
        test.drive({.throttle = tuning(0.7), .steer = tuning(steer)});
        test.run(12);
        EXPECT_NEAR(rate_of_right_turn(test) / (kGravity * std::tan(35 * kDegree * steer) / test.speed()), 1, 0.1);
        EXPECT_NEAR(test.position().y, 1000, 5);
    }
}

TEST(Plane, RecoversFromAnyAttitudeAndSpeed) {
    sim::Random random{1};
    for (int trial = 0; trial < 10; ++trial) {
        const Vec3d turn = to_double(
            sim::Offset{random.between(-180_m, 180_m), random.between(-180_m, 180_m), random.between(-180_m, 180_m)});
        ProvingGround test(
            in_flight("'plane'", trial * 10, fmt::format("rotation = [{}, {}, {}]", turn.x, turn.y, turn.z)));
        test.drive({.throttle = tuning(0.6)});
        test.run(20);
        EXPECT_GT(uprightness(test), 0.98) << trial;
        EXPECT_NEAR(test.velocity().y, 0, 1) << trial;
        EXPECT_GT(test.position().y, 700) << trial;
    }
}

TEST(Plane, AnswersPitchAndRollAndStallsIfHeldBack) {
    for (const std::string_view type : {"'plane'", "{ based_on = 'plane', flight_assist = false }"}) {
        for (const double way : {-0.5, 0.5}) {
            ProvingGround pitched(in_flight(type, 45));
            pitched.drive({.pitch = tuning(way)});
            pitched.run(1);
            EXPECT_GT(pitched.axis(sim::kAxisZ).y / way, 0.3);
            ProvingGround rolled(in_flight(type, 45));
            rolled.drive({.roll = tuning(way)});
            rolled.run(1);
            EXPECT_GT(rolled.axis(sim::kAxisX).y / way, 0.6);
        }
        ProvingGround stalled(in_flight(type, 28));
        stalled.drive({.pitch = tuning(1)});
        stalled.run(8);
        EXPECT_LT(stalled.velocity().y, -6);
    }
}

TEST(Craft, EachIsASeatThatDentsAndRestoresToTheSameHashes) {
    const std::string toml =
        ground() +
        "[[water]]\nname = 'pool'\nsize = [40, 5, 200]\nposition = [100, 5, 0]\nwaves = [{ height = 0.5 }]\n" +
        vehicle("'tank'", "", "tank") + vehicle("'boat'", "position = [100, 5, 0]", "boat") +
        vehicle("'plane'", "position = [-50, 0, 0]\nvelocity = [0, 0, 32]", "plane");
    ProvingGround straight(toml);
    ProvingGround restored(toml);
    EXPECT_EQ(straight.scene.seats.size(), 3U);
    for (const std::string_view name : {"tank", "boat", "plane"}) {
        for (ProvingGround* test : {&straight, &restored}) {
            test->drive({.throttle = tuning(1), .steer = tuning(0.3)}, name);
            test->impact(test->position(name) + Vec3d{0, 0.9, 4}, {0, 0, -1}, 15, name);
        }
    }
    for (int tick = 0; tick < 120; ++tick) {
        if (tick % 5 == 1) restored.world = sim::World(restored.world.snapshot(), {.simd = sim::Simd::kScalar});
        straight.step();
        restored.step();
        ASSERT_EQ(restored.world.hash(), straight.world.hash()) << tick;
    }
    for (const std::string_view name : {"tank", "boat", "plane"}) EXPECT_GT(straight.dent_depth(name), 0.1) << name;
}

}  // namespace
}  // namespace crumple::content
