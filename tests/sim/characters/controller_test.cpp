#include <random>

#include <gmock/gmock.h>

#include "sim/world/snapshot.h"
#include "tests/sim/characters/course.h"

namespace crumple::content {
namespace {

using sim::Footing;
using sim::Posture;

// The default radius and skin.
constexpr double kGirth = 0.31;

TEST(Character, WalksAtOnceAndStandsExactlyStill) {
    Course course(ground() + walker());
    course.walk({1, 0, 2});
    course.run(0.1);
    const Vec3d start = course.feet();
    course.run(2);
    EXPECT_LT(length(course.feet() - start - Vec3d{2, 0, 4}), 0.001);
    EXPECT_LT(length(course.velocity("walker") - Vec3d{1, 0, 2}), 0.001);
    EXPECT_LT(length(course.axis(sim::kAxisZ, "walker") - normalised(Vec3d{1, 0, 2})), 0.001);
    course.walk({});
    course.step();
    const sim::WorldPoint rest = course.motion("walker").pose.position;
    course.run(1, [&] { ASSERT_EQ(course.motion("walker").pose.position, rest); });
    EXPECT_EQ(course.shown().footing, Footing::kGrounded);
    EXPECT_NEAR(course.feet().y, 0, 0.0002);
}

TEST(Character, AcceleratesAndBrakesAsSet) {
    Course course(ground() + walker("acceleration = 4\nbraking = 2"));
    course.step();
    course.walk({0, 0, 4});
    course.run(0.5);
    EXPECT_NEAR(course.speed("walker"), 2, 0.01);
    course.walk({});
    course.run(0.5);
    EXPECT_NEAR(course.speed("walker"), 1, 0.01);
}

TEST(Character, SlidesAlongAWallAtAnyAngle) {
    for (const double degrees : {1., 10., 30., 45., 70., 89.}) {
        Course course(ground() + block("wall", {100, 3, 1}, {0, 1.5, 0.5 + kGirth}) + walker());
        const Vec3d velocity{3 * std::cos(radians(degrees)), 0, 3 * std::sin(radians(degrees))};
        course.step();
        course.walk(velocity);
        course.run(2);
        EXPECT_LT(length(course.feet() - Vec3d{2 * velocity.x, 0, 0}), 0.003) << degrees;
    }
}

TEST(Character, RestsInCornersOfAnyAngle) {
    for (const double half : {8., 20., 45., 75.}) {
        std::string walls;
        for (const double side : {-1., 1.}) {
            const Vec3d outward{side * std::cos(radians(half)), 0, std::sin(radians(half))};
            walls += block(side < 0 ? "a" : "b", {1, 3, 40}, Vec3d{0, 1.5, 6} + outward * 0.5, {0, -side * half, 0});
        }
        Course course(ground() + walls + walker());
        course.walk({0.05, 0, 4});
        course.run(3);
        const Vec3d rest = course.feet();
        EXPECT_NEAR(rest.z, 6 - kGirth / std::sin(radians(half)), 0.003) << half;
        course.run(0.5, [&] { ASSERT_LT(length(course.feet() - rest), 0.0002) << half; });
        course.walk({0, 0, -2});
        course.run(0.5);
        EXPECT_NEAR(course.feet().z, rest.z - 1, 0.003) << half;
    }
}

TEST(Character, ClimbsStepsUpToItsLimitAndNoHigher) {
    for (const double limit : {0.05, 0.35, 0.6}) {
        for (const double height : {limit / 3, limit, limit + 0.01, limit * 2}) {
            for (const Vec3d velocity : {Vec3d{0, 0, 0.3}, Vec3d{0, 0, 2}, Vec3d{0, 0, 12}, Vec3d{3, 0, 1}}) {
                Course course(ground() + block("step", {200, height, 100}, {0, height / 2, 50.5}) +
                              walker(fmt::format("step_height = {}", limit)));
                course.walk(velocity);
                course.run(1 / velocity.z + 0.05);
                SCOPED_TRACE(fmt::format("limit {} height {} speed {}", limit, height, velocity.z));
                EXPECT_NEAR(course.feet().y, height <= limit ? height : 0, 0.001);
                EXPECT_EQ(course.feet().z > 0.95, height <= limit);
            }
        }
    }
}

TEST(Character, KeepsItsPaceAndFootingUpAndDownStairs) {
    for (const auto& [rise, tread] : {std::pair{0.18, 0.25}, {0.3, 0.3}, {0.1, 0.1}}) {
        std::string stairs;
        for (int step = 1; step <= 8; ++step)
            stairs += block(fmt::format("step{}", step), {4, rise, 40}, {0, rise * (step - 0.5), 21 + tread * step});
        for (const double speed : {1., 6.}) {
            Course course(ground() + stairs + walker());
            course.step();
            for (const double way : {1., -1.}) {
                course.walk({0, 0, speed * way});
                course.run(6 / speed, [&] {
                    ASSERT_EQ(course.shown().footing, Footing::kGrounded)
                        << rise << " at " << speed * way << ", z " << course.feet().z;
                });
                EXPECT_LT(length(course.feet() - (way > 0 ? Vec3d{0, 8 * rise, 6} : Vec3d{})), 0.01)
                    << rise << " " << speed;
            }
        }
    }
}

TEST(Character, DoesNotUseNarrowLedgesAsALadder) {
    std::string wall;
    for (int course = 0; course < 5; ++course)
        wall += block(fmt::format("row{}", course), {4, 0.3, 2}, {0, 0.3 * course + 0.15, 2 + 0.02 * course});
    Course course(ground() + wall + walker());
    course.walk({0, 0, 2});
    course.run(3);
    EXPECT_LT(course.feet().y, 0.3);
}

TEST(Character, StepsOverALogAndABevelledKerb) {
    Course course(
        ground() + walker() +
        body("log", "motion = 'static'\nshape.capsule = [0.15, 3]\nposition = [0, 0.15, 1]\nrotation = [0, 0, 90]") +
        body("kerb",
             "motion = 'static'\nshape.hull = [[-2, 0, 3], [2, 0, 3], [-2, 0.25, 3.1], [2, 0.25, 3.1], "
             "[-2, 0, 9], [2, 0, 9], [-2, 0.25, 9], [2, 0.25, 9]]"));
    course.walk({0, 0, 2});
    course.run(2.5);
    EXPECT_LT(length(course.feet() - Vec3d{0, 0.25, 5}), 0.1);
}

TEST(Character, WalksUpSlopesToItsLimitAndStaysOnThemGoingDown) {
    for (const double degrees : {5., 30., 45., 47., 60., 80.}) {
        for (const double speed : {1., 8.}) {
            SCOPED_TRACE(fmt::format("{} degrees at {}", degrees, speed));
            Course course(ground() + ramp(degrees, 1) + walker());
            course.step();
            const auto grounded = [&] { ASSERT_EQ(course.shown().footing, Footing::kGrounded); };
            course.walk({0, 0, speed});
            course.run(4 / speed, grounded);
            if (degrees > 45) {
                EXPECT_LT(course.feet().y, 0.001);
                continue;
            }
            const double hover = kGirth * (1 / std::cos(radians(degrees)) - 1);
            EXPECT_LT(length(course.feet() - Vec3d{0, 3 * std::tan(radians(degrees)) + hover, 4}), 0.005);
            const Vec3d top = course.feet();
            course.walk({});
            course.run(0.5);
            EXPECT_LT(length(course.feet() - top), 0.0001);
            course.walk({0, 0, -speed});
            course.run(4 / speed, grounded);
            EXPECT_LT(length(course.feet()), 0.005);
        }
    }
}

TEST(Character, SlidesOffASteepSlopeAsWithoutFriction) {
    for (const double degrees : {50., 70.}) {
        const double angle = radians(degrees);
        const double height = 5 * std::tan(angle) + kGirth * (1 / std::cos(angle) - 1);
        Course course(ground() + ramp(degrees, -5) +
                      walker(fmt::format("position = [0, {}, 0]\nknockdown_speed = 100", height)));
        course.run(0.5);
        EXPECT_EQ(course.shown().footing, Footing::kSliding);
        EXPECT_NEAR(length(course.feet() - Vec3d{0, height, 0}), 9.81 * std::sin(angle) * 0.125, 0.01);
        course.walk({0, 0, 3}, true);
        course.run(5);
        EXPECT_EQ(course.shown().footing, Footing::kGrounded);
        EXPECT_NEAR(course.feet().y, 0, 0.001);
    }
}

TEST(Character, JumpsOnceToItsHeight) {
    for (const double height : {0.3, 1., 3.}) {
        Course course(ground() + walker(fmt::format("jump_height = {}", height)));
        course.step();
        course.walk({0, 0, 2}, true);
        double top = 0;
        double flight = 0;
        course.run(4, [&] {
            top = std::max(top, course.feet().y);
            if (course.shown().footing == Footing::kAirborne) flight += 1. / 60;
        });
        EXPECT_NEAR(top, height, 0.002);
        EXPECT_NEAR(flight, 2 * std::sqrt(2 * height / 9.81), 0.02);
        EXPECT_NEAR(course.feet().z, 8, 0.005);
    }
}

TEST(Character, FallsFromACeilingAtOnceAndKeepsItsPace) {
    Course course(ground() + block("ceiling", {20, 1, 20}, {0, 2.5, 0}) + walker());
    course.step();
    course.walk({0, 0, 2}, true);
    course.run(0.3, [&] { ASSERT_LT(course.feet().y, 0.201); });
    EXPECT_LT(length(course.feet() - Vec3d{0, 0, 0.6}), 0.002);
}

TEST(Character, FallsOffACliffAndLandsFromAnyHeight) {
    Course course(ground() + block("tower", {2, 1, 2}, {0, 499.5, 0}) +
                  walker("position = [0, 500, 0]\nknockdown_speed = 100"));
    course.walk({0, 0, 3});
    EXPECT_NEAR(course.run_until([&] { return course.feet().y < 0.001; }, 20), 0.4 + std::sqrt(2 * 500 / 9.81), 0.3);
    course.run(0.1);
    EXPECT_NEAR(course.feet().y, 0, 0.001);
}

TEST(Character, WaitsForRoomToRiseAndMovesOnMeanwhile) {
    for (const auto& [low, gap] : {std::pair{Posture::kCrouch, 1.25}, {Posture::kProne, 0.65}}) {
        Course course(ground() + block("roof", {4, 1, 2}, {0, gap + 0.5, 2}) + walker());
        course.walk({0, 0, 1});
        course.run(1.5);
        const double stopped = course.feet().z;
        EXPECT_LT(stopped, 0.8);
        course.walk({0, 0, 1}, false, low);
        course.run(1);
        course.walk({0, 0, 1});
        course.run(1, [&] { ASSERT_EQ(course.shown().posture, low); });
        course.run(1);
        EXPECT_EQ(course.shown().posture, Posture::kStand);
        EXPECT_NEAR(course.feet().z, stopped + 3, 0.01);
    }
}

TEST(Character, RidesMovingAndTurningPlatformsWithoutSlipping) {
    for (const char* movement :
         {"velocity = [8, 0, 3]", "velocity = [0, 3, 0]", "velocity = [0, -3, 0]", "angular_velocity = [0, 2, 0]",
          "velocity = [2, 1, 0]\nangular_velocity = [0, -1, 0]"}) {
        Course course(
            body("lift",
                 fmt::format("motion = 'kinematic'\nshape.box = [12, 1, 12]\nposition = [0, -0.5, 0]\n{}", movement)) +
            walker("position = [2, 0, 0]"));
        const auto aboard = [&] {
            return to_double(course.motion("lift").pose.to_local(course.motion("walker").pose.position));
        };
        course.run(1);
        const Vec3d place = aboard();
        EXPECT_NEAR(place.y, 0.5, 0.001) << movement;
        course.run(5, [&] { ASSERT_LT(length(aboard() - place), 0.002) << movement; });
        if (course.motion("lift").angular_velocity != sim::AngularVelocity{}) continue;
        course.walk({}, true);
        course.run(1.5);
        EXPECT_LT(length(aboard() - place), 0.01) << movement;
    }
}

TEST(Character, RidesOnACarsRoof) {
    Course course(ground() + vehicle() + walker("position = [0, 1.6, -0.3]"));
    const auto aboard = [&] { return to_double(course.motion().pose.to_local(course.motion("walker").pose.position)); };
    course.run(1.5);
    const Vec3d place = aboard();
    course.drive({.throttle = tuning(0.7), .steer = tuning(0.2)});
    course.run(4, [&] { ASSERT_LT(length(aboard() - place), 0.02); });
    EXPECT_GT(course.speed(), 5);
}

TEST(Character, SinksIntoADentThatItStandsOver) {
    Course course(ground() + body("skip", "shape.box = [4, 2, 4]\nposition = [0, 1, 0]\nmass = 4000\ndents = true") +
                  walker("position = [0, 2, 0]"));
    course.run(1);
    const double undented = course.feet().y;
    course.impact({0, 2, 0}, {0, -1, 0}, 10, "skip");
    course.run(2);
    ASSERT_GT(course.dent_depth("skip"), 0.15);
    EXPECT_NEAR(undented - course.feet().y, course.dent_depth("skip"), 0.05);
    EXPECT_EQ(course.shown().footing, Footing::kGrounded);
    EXPECT_EQ(course.things_inside(), 0);
}

TEST(Character, IsNotKnockedDownByStepsOntoALooseBody) {
    for (const double speed : {1., 5., 10.}) {
        for (const double drop : {0.1, 0.2, 0.3}) {
            Course course(ground() + block("kerb", {4, 1 + drop, 4}, {0, (1 + drop) / 2, 0}) +
                          body("slab", "shape.box = [4, 1, 20]\nposition = [0, 0.5, 12.05]\nmass = 4000") +
                          walker(fmt::format("position = [0, {}, 0]", 1 + drop)));
            course.walk({0, 0, speed});
            course.run(5 / speed, [&] { ASSERT_FALSE(course.shown().down) << speed << " " << drop; });
            EXPECT_NEAR(course.feet().y, 1, 0.02) << speed << " " << drop;
            EXPECT_NEAR(course.feet().z, 5, 0.3) << speed << " " << drop;
        }
    }
}

TEST(Character, IsStoppedByHeavyRubble) {
    Course course(ground() + walker() + R"([[breakable]]
        name = "block"
        shape.box = [6, 2, 2]
        position = [0, 1, 3]
        material = "concrete"
        fracture.pieces = 2
        [[command]]
        tick = 0
        break_off.target = "block"
        )");
    course.run(2);
    int pieces = 0;
    for (const auto& [id, each] : course.world.structure().bodies()) {
        if (each.entity != course.entity("block") || each.mass == sim::Mass{}) continue;
        ASSERT_EQ(each.motion, sim::Motion::kDynamic);
        ++pieces;
    }
    ASSERT_GT(pieces, 0);
    course.walk({0, 0, 1.5});
    course.run(4);
    EXPECT_NEAR(course.feet().z, 1.7, 0.3);
    EXPECT_EQ(course.things_inside(), 0);
}

TEST(Character, PushesLightBodiesAndIsStoppedByHeavyOnes) {
    for (const auto& [size, mass] : {std::pair{0.3, 2.}, {0.8, 10.}, {1., 100.}, {1., 400.}, {1., 5000.}}) {
        Course course(ground(0.6) + walker() +
                      body("crate", fmt::format("shape.box = [{0}, {0}, {0}]\nmass = {1}\nposition = [0, {2}, 1.5]",
                                                size, mass, size / 2)));
        course.walk({0, 0, 1.5});
        course.run(4, [&] { ASSERT_LT(course.speed("crate"), 3) << mass; });
        if (mass * 9.81 * 0.6 < 1000) {
            EXPECT_GT(course.position("crate").z, 4) << mass;
        } else {
            EXPECT_NEAR(course.position("crate").z, 1.5, 0.03) << mass;
            EXPECT_NEAR(course.feet().z, 1 - kGirth, 0.03) << mass;
        }
    }
}

TEST(Character, WeighsOnWhatItStandsOn) {
    const auto roof_height = [](const std::string& load) {
        Course course(ground() + vehicle() + load);
        course.run(3);
        return course.position().y;
    };
    const double empty = roof_height("");
    const double crate =
        roof_height(body("crate", "shape.box = [0.6, 0.6, 0.6]\nmass = 80\nposition = [0, 1.8, -0.3]"));
    EXPECT_NEAR((empty - roof_height(walker("position = [0, 1.5, -0.3]"))) / (empty - crate), 1, 0.25);
}

TEST(Character, LeavesAnOverlapCalmly) {
    for (const char* start : {"position = [0, -0.4, -3]", "position = [0, 0, 0.2]", "position = [0, -0.2, 0.1]"}) {
        Course course(ground() + block("wall", {10, 4, 1}, {0, 2, 0.5}) + walker(start));
        course.run(1, [&] { ASSERT_LT(course.speed("walker"), 2.5) << start; });
        EXPECT_NEAR(course.feet().y, 0, 0.001) << start;
        EXPECT_LT(course.feet().z, 0.001 - kGirth) << start;
    }
}

TEST(Character, IsPushedByAMovingWallButNeverThroughAFixedOne) {
    for (const bool may_fall : {false, true}) {
        Course course(
            ground() + block("wall", {10, 4, 0.02}, {0, 2, 3}) + walker(may_fall ? "" : "knockdown_speed = 100") +
            body("ram", "motion = 'kinematic'\nshape.box = [4, 4, 8]\nposition = [0, 2, -5]\nvelocity = [0, 0, 4]"));
        course.run(0.75);
        EXPECT_NEAR(course.feet().z, 2 + kGirth, 0.01);
        course.run(0.4, [&] { ASSERT_LT(course.feet().z, 3 - (may_fall ? 0.1 : kGirth)); });
        EXPECT_EQ(course.shown().down, may_fall);
    }
}

TEST(Character, IsStoppedByAnotherAndDoesNotShoveIt) {
    Course course(ground() + walker() + walker("position = [0, 0, 2]", "other"));
    course.walk({0, 0, 4});
    course.run(1);
    EXPECT_NEAR(course.feet().z, 2 - 0.61, 0.002);
    EXPECT_LT(length(course.position("other") - Vec3d{0, 0, 2}), 0.001);
}

TEST(Character, TakesMomentumFromWhatHitsIt) {
    Course course(ground(0) + walker("knockdown_speed = 100") +
                  body("ram", "shape.box = [1, 1, 1]\nmass = 1000\nposition = [0, 0.5, -2]\nvelocity = [0, 0, 5]"));
    course.run(0.35);
    EXPECT_NEAR(course.velocity("ram").z, 5 * 1000 / 1080., 0.1);
    EXPECT_NEAR(course.velocity("walker").z, 5, 0.5);
}

TEST(Character, EntersDrivesAndLeavesAVehicle) {
    Course course(ground() + vehicle() + walker("position = [5, 0, 0]") + walker("position = [-2, 0, 0]", "other"));
    const auto order = [&](auto command) {
        course.send(sim::CharacterCommand{command});
        course.step();
        return std::ranges::none_of(course.world.events(), [](const sim::Event& event) {
            return std::holds_alternative<sim::RefusedEvent>(event.what);
        });
    };
    EXPECT_FALSE(order(sim::EnterVehicle{course.entity("walker")}));
    course.walk({-3, 0, 0});
    course.run(1);
    EXPECT_TRUE(order(sim::EnterVehicle{course.entity("walker")}));
    EXPECT_EQ(course.shown().vehicle, course.entity("car"));
    EXPECT_FALSE(order(sim::EnterVehicle{course.entity("other"), course.entity("car"), sim::kDriversPlace}));
    course.drive({.throttle = tuning(1)});
    course.run(1.2);
    EXPECT_LT(length(course.feet() - course.position()), 1);
    EXPECT_TRUE(order(sim::LeaveVehicle{course.entity("walker")}));
    course.run(5);
    EXPECT_EQ(course.shown(), (sim::CharacterRecord{Posture::kStand, Footing::kGrounded}));
    EXPECT_GT(course.feet().x, 1.2);
    EXPECT_LT(course.speed(), 0.1);
}

TEST(Character, WandersAmongClutterWithoutEnteringItAndRestoresAtAnyTick) {
    std::mt19937 random(7);
    const auto between = [&](double low, double high) {
        return low + (high - low) * static_cast<double>(random() % 10'000) / 10'000.;
    };
    std::string scene = ground() + walker("position = [0, 4, 0]");
    for (const double side : {-6., 6.}) {
        scene += block(fmt::format("x{}", side), {1, 20, 13}, {side, 10, 0}) +
                 block(fmt::format("z{}", side), {13, 20, 1}, {0, 10, side});
    }
    for (int index = 0; index < 40; ++index) {
        const Vec3d size{between(0.1, 2), between(0.1, 1), between(0.1, 2)};
        scene += block(fmt::format("rock{}", index), size, {between(-5, 5), between(0, 0.8), between(-5, 5)},
                       {between(0, 90), between(0, 90), between(0, 90)});
    }
    Course course(scene);
    double covered = 0;
    for (int turn = 0; turn < 120; ++turn) {
        course.walk({between(-5, 5), 0, between(-5, 5)}, random() % 3 == 0, static_cast<Posture>(random() % 3));
        course.step();
        sim::World restored(course.world.snapshot());
        const Vec3d start = course.feet();
        course.run(0.5, [&] { restored.step(); });
        ASSERT_EQ(restored.hash(), course.world.hash());
        ASSERT_EQ(course.things_inside(), 0) << turn;
        covered += length(course.feet() - start);
    }
    EXPECT_GT(covered, 100);
}

TEST(Character, RefusesSettingsOutOfRangeByKey) {
    EXPECT_THAT([] { load_text(walker("radius = 0")); }, ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(
                                                             "scene.toml:3: character.radius: must be from 0.05")));
}

}  // namespace
}  // namespace crumple::content
