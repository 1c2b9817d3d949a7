#include "tests/sim/characters/people.h"

namespace crumple::content {
namespace {

using namespace sim::literals;

TEST(Felling, AFallOfEightMetresDoesAndOneOfThreeNeverDoes) {
    for (const int rate : {20, 60, 120}) {
        for (const double height : {0.5, 3.0, 4.0, 8.0, 30.0}) {
            People people(ticking_at(rate) + floor_of(rate == 60) + walker("detail = 'low'\n" + at({0, height, 0})));
            people.run(std::sqrt(2 * height / kGravity) + 0.1);
            const auto landings = people.heard<sim::LandingEvent>();
            ASSERT_EQ(landings.size(), 1U);
            EXPECT_NEAR(to_double(landings[0].speed), std::sqrt(2 * kGravity * height), kGravity / rate);
            EXPECT_EQ(landings[0].ground, people.entity("ground"));
            EXPECT_EQ(people.felled_by(), height >= 8 ? "fall" : "") << height;
            if (height < 8) continue;
            EXPECT_EQ(people.heard<sim::RagdollEvent>()[0].speed, landings[0].speed);
            EXPECT_GT(people.position("walker/head").y, 0);
        }
    }
}

TEST(Felling, LeavingAFastCarIsATumble) {
    for (const double speed : {0, 4, 9, 28}) {
        People people(ground() + vehicle() + walker("detail = 'low'\n" + at({2, 0, 0})));
        people.enter();
        people.send(sim::SetVelocity{people.entity("car"), from_double<sim::Speed>(Vec3d{0, 0, speed})});
        people.run(0.3);
        const double leaving = people.speed();
        people.attempt(sim::LeaveVehicle{people.entity("walker")});
        people.run_beside_snapshot(0.4);
        EXPECT_EQ(people.felled_by(), speed > 6 ? "tumble" : "") << speed;
        if (speed < 6) continue;
        EXPECT_NEAR(to_double(people.heard<sim::RagdollEvent>().at(0).speed), leaving, 0.1);
        EXPECT_GT(people.velocity("walker").z, leaving / 2);
    }
}

TEST(Felling, ASlabFromJustOverheadCrushesAndABoxDoesNot) {
    for (const double gap : {0.005, 0.075, 0.5}) {
        for (const double mass : {10, 500, 9'600}) {
            People people(
                floor_of(gap > 0.1) + walker("detail = 'low'") +
                body("slab", fmt::format("shape.box = [4, 0.25, 4]\nmass = {}\n{}", mass, at({0, 1.925 + gap, 0}))));
            people.run(0.6);
            EXPECT_EQ(people.felled_by(), mass > 10 ? "crush" : "") << gap << " " << mass;
            EXPECT_LT(people.feet().y, people.position("slab").y);
        }
    }
}

TEST(Felling, ACarThatPinsItDoesAndOneThatPushesItDoesNot) {
    for (const double speed : {0.5, 2.0, 4.0}) {
        People people(ground() + walker("detail = 'low'\n" + at({0, 0, 2.7})) +
                      block("wall", {10, 3, 0.3}, {0, 1.5, 3.3}) +
                      vehicle("'sedan'", fmt::format("velocity = [0, 0, {}]", speed)));
        people.drive({.throttle = tuning(1)});
        people.run_until([&] { return people.shown().down; }, 2);
        ASSERT_EQ(people.felled_by(), "crush") << speed;
        EXPECT_EQ(people.heard<sim::RagdollEvent>()[0].by, people.entity("car"));
        people.run(1);
        EXPECT_TRUE(people.seen<sim::DentEvent>().empty()) << speed;
    }
    People open(ground() + walker(at({0, 0, 2.7})) + vehicle("'sedan'", "velocity = [0, 0, 2]"));
    open.run(1);
    EXPECT_EQ(open.felled_by(), "");
}

TEST(Felling, APistonCrushesAndPushingACrateInACornerDoesNot) {
    const std::string wall = block("wall", {10, 3, 0.3}, {0, 1.5, -0.47});
    People piston(
        ground() + wall + walker("detail = 'low'") +
        body("piston", "motion = 'kinematic'\nshape.box = [2, 2, 1]\nvelocity = [0, 0, -0.5]\n" + at({0, 1, 0.9})));
    piston.run(0.6);
    EXPECT_EQ(piston.felled_by(), "crush");
    People pusher(ground() + wall + walker() + body("crate", "shape.box = [2, 2, 1]\nmass = 2000\n" + at({0, 1, 0.9})));
    pusher.walk({0, 0, 5});
    pusher.run(1);
    EXPECT_EQ(pusher.felled_by(), "");
}

std::string tether(std::string_view keys) {
    return fmt::format("[[joint]]\nname = 'tether'\nbody = 'walker'\nbody_point = [0, 1, 0]\n{}\n", keys);
}

TEST(Tethers, HoldAWalkerBack) {
    const std::vector<std::pair<std::string, double>> kinds{
        {"type = 'rope'", 3}, {"type = 'spring'\nstiffness = 2000", 3.5}, {"type = 'rope'\nbreak_force = 500", 7.5}};
    for (const auto& [kind, reach] : kinds) {
        for (const double pace : {3.75, 5.0}) {
            People people(floor_of(pace > 4) + walker() + tether(kind + "\nlength = 3\nposition = [0, 1, 0]"));
            people.run(0.1);
            people.walk({0, 0, pace});
            people.step();
            people.run_beside_snapshot(7.5 / pace);
            EXPECT_NEAR(people.feet().z, reach, reach > 4 ? 0.15 : 0.01) << kind;
        }
    }
}

TEST(Tethers, AWalkerSwingsAsAPendulum) {
    People people(walker(at({std::sin(0.3) * 4, -1 - std::cos(0.3) * 4, 0})) +
                  tether("type = 'rope'\nlength = 4\nposition = [0, 0, 0]"));
    const double quarter = people.run_until([&] { return people.feet().x < 0; }, 3);
    EXPECT_NEAR(quarter, std::numbers::pi / 2 * std::sqrt(4 / kGravity), 0.04);
    people.run(quarter);
    EXPECT_NEAR(people.feet().x, -std::sin(0.3) * 4, 0.05);
    EXPECT_NEAR(length(people.feet() + Vec3d{0, 1, 0}), 4, 0.005);
}

TEST(Tethers, AWalkerDragsWhatItsStrengthCanMove) {
    for (const double mass : {5, 50, 400, 5'000}) {
        People people(ground() + walker() +
                      body("crate", fmt::format("shape.box = [3, 1.2, 3]\nfriction = 0.25\nmass = {}\n{}", mass,
                                                at({0, 0.6, -3}))) +
                      tether("type = 'rope'\nto = 'crate'\nto_point = [0, 0.4, 1.5]\nlength = 2"));
        people.walk({0, 0, 2});
        people.run(3);
        const double dragged = people.position("crate").z + 3;
        EXPECT_NEAR(dragged, mass * kGravity / 2 < 1'000 ? 5.5 : 0, mass < 100 ? 0.5 : 0.01) << mass;
        EXPECT_NEAR(people.feet().z - dragged, 0.5, 0.1) << mass;
    }
}

TEST(Tethers, ACarIsNotStoppedByTheWalkerThatItHauls) {
    for (const double speed : {3, 12}) {
        People people(ground() + walker("detail = 'low'\n" + at({0, 0, -4})) +
                      vehicle("'sedan'", fmt::format("velocity = [0, 0, {}]", speed)) +
                      tether("type = 'rope'\nto = 'car'\nto_point = [0, 0.6, -2.25]\nlength = 3"));
        people.run(1);
        EXPECT_GT(people.speed(), speed * 0.65);
        EXPECT_LT(people.position().z - people.feet().z, 6.5);
        EXPECT_EQ(people.felled_by(), speed > 6 ? "tether" : "");
    }
}

TEST(Rafts, AWalkerAndItsRaftKeepTheirCentreOfMass) {
    for (const double mass : {200, 600, 5'000}) {
        People people(ground(0) + walker(at({0, 0.62, 0})) +
                      body("raft", fmt::format("shape.compound = [{{ box = [4, 0.6, 6] }}, {{ box = [4, 1.5, 0.2], "
                                               "position = [0, 1.05, 2] }}]\nmass = {}\n{}",
                                               mass, at({0, 0.3, 0}))));
        people.run(0.3);
        people.walk({0, 0, 3});
        people.run(0.3);
        EXPECT_NEAR(people.velocity("raft").z, -3 * 80 / (mass + 80), 0.01) << mass;
        people.run_beside_snapshot(1);
        EXPECT_NEAR(people.position("raft").z, -1.59 * 80 / (mass + 80), 0.01) << mass;
        EXPECT_NEAR(people.velocity("raft").z, 0, 0.002) << "pushing its own wall does not propel it";
    }
}

TEST(Rafts, ALandingBringsItsMomentumAndFirmGroundTakesThePush) {
    const std::string raft = body("raft", "shape.box = [8, 0.6, 8]\nmass = 320\n" + at({0, 0.3, 0}));
    People people(ground(0) + raft + walker("velocity = [0, 0, 4]\n" + at({0, 1, -2})));
    people.run(1);
    EXPECT_NEAR(people.velocity("raft").z, 4 * 80.0 / 400, 0.02);
    People firm(ground() + raft + walker(at({0, 0.62, 0})));
    firm.run(0.3);
    firm.walk({0, 0, 5});
    firm.run(0.5);
    EXPECT_NEAR(firm.position("raft").z, 0, 0.001);
}

}  // namespace
}  // namespace crumple::content
