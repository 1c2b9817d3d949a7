// Rolling resistance, gravity scales, locked axes, conveyors and turntables, against closed forms.
#include "tests/content/joints/rig.h"

namespace crumple::content {
namespace {

// Runs it, and checks that a snapshot from part of the way comes to the same.
void run_through_a_snapshot(Site& site, double seconds) {
    site.run(seconds / 2);
    sim::World copy(site.world.snapshot());
    site.run(seconds / 2);
    while (copy.tick() < site.world.tick()) copy.step();
    EXPECT_EQ(copy.hash(), site.world.hash());
}

TEST(RollingResistance, StopsABallOrABarrelWhereItShould) {
    for (const double resistance : {0.03, 0.1}) {
        for (const double radius : {0.05, 0.3, 2.0}) {
            for (const bool is_ball : {true, false}) {
                SCOPED_TRACE(fmt::format("{} of {} m, {}", is_ball ? "ball" : "barrel", radius, resistance));
                Site site(body("it",
                               is_ball ? fmt::format("sphere = {}", radius)
                                       : fmt::format("cylinder = [{}, {}]", radius, 3 * radius),
                               20, {0, radius, 0},
                               fmt::format("rotation = [90, 0, 0]\nvelocity = [2, 0, 0]\nangular_velocity = [0, 0, "
                                           "{}]\nrolling_resistance = {}",
                                           -2 / radius, resistance)));
                const double slowing = resistance * kGravity / (is_ball ? 1.4 : 1.5);
                run_through_a_snapshot(site, 1);
                EXPECT_NEAR(site.velocity("it").x, 2 - slowing, 0.03 * slowing);
                EXPECT_TRUE(site.settles(12));
                EXPECT_NEAR(site.position("it").x, 2 / slowing, 0.03 * 2 / slowing);
            }
        }
    }
}

TEST(RollingResistance, OfTheFloorHoldsABallOnAGentleSlopeAndStopsItsSpin) {
    for (const double slope : {0.08, 0.12}) {
        Site site(
            fmt::format("[world]\ngravity = [{}, -10, 0]\nsleep = false\n", 10 * slope) +
            body("floor", "box = [100, 1, 100]", 1, {0, 0.5, 0}, "motion = 'static'\nrolling_resistance = 0.1") +
            body("ball", "sphere = 0.2", 3, {0, 1.2, 0}, "angular_velocity = [0, 5, 0]\nrolling_resistance = 0.01"));
        site.run(3);
        EXPECT_NEAR(site.velocity("ball").x, std::max(slope - 0.1, 0.0) * 10 / 1.4 * 3, 0.02);
        EXPECT_NEAR(spin(site, "ball").y, 0, 0.01);
    }
}

TEST(GravityScale, ScalesAFallAndABounce) {
    for (const double scale : {-1.0, 0.0, 0.2, 3.0}) {
        Site site(body("ball", "sphere = 0.2", 3, {0, 50, 0}, fmt::format("gravity_scale = {}", scale)));
        run_through_a_snapshot(site, 1);
        EXPECT_NEAR(site.position("ball").y, 50 - scale * kGravity / 2, 0.002);
    }
    for (const double scale : {0.3, 10.0}) {
        Site site(
            body("ball", "sphere = 0.2", 3, {0, 2.2, 0}, fmt::format("restitution = 0.8\ngravity_scale = {}", scale)));
        while (site.velocity("ball").y <= 0) site.step();
        const double speed = site.velocity("ball").y;
        EXPECT_NEAR(site.position("ball").y - 0.2 + speed * speed / (2 * scale * kGravity), 2 * 0.64, 0.06) << scale;
    }
}

TEST(LockedAxes, HoldAgainstBlowsContactsAndJoints) {
    const std::string plane =
        "lock_position = ['z']\nlock_rotation = ['x', 'y']\nrotation = [20, 30, 40]\nvelocity = [1, 0, 2]";
    for (const std::string& other : {body("ball", "sphere = 0.4", 30, {0.2, 1.6, -2}, "velocity = [0, 0, 15]"),
                                     body("ball", "sphere = 0.4", 30, {0.3, 2, 0.2}),
                                     body("ball", "sphere = 0.4", 30, {0, 4, 3}, "velocity = [0, 0, 5]") +
                                         joint("ball", "ball", "to = 'box'\nposition = [0, 3, 1]")}) {
        Site site(body("box", "box = [1, 0.5, 2]", 10, {0, 2, 0}, plane) + other);
        const double tilt = pointing(site, "box", {0, 0, 1}).z;
        site.command(R"({"push": {"target": "box", "impulse": [5, 5, 50], "point": [0.5, 2.2, 0]}})");
        run_through_a_snapshot(site, 3);
        EXPECT_EQ(site.position("box").z, 0);
        EXPECT_NEAR(pointing(site, "box", {0, 0, 1}).z, tilt, 1e-4);
        EXPECT_GT(site.position("box").y, 0.2);
        EXPECT_LT(site.position("box").y, 1.9);
    }
}

TEST(LockedAxes, BearAFarHeavierBody) {
    for (const double mass : {1.0, 1'000.0}) {
        Site site(
            body("shelf", "box = [2, 0.2, 2]", 1, {0, 5, 0}, "lock_position = ['y']\nlock_rotation = ['x', 'z']") +
            body("crate", "box = [1, 1, 1]", mass, {0.3, 6, 0}));
        EXPECT_TRUE(site.settles(3)) << mass;
        EXPECT_NEAR(site.position("crate").y, 5.6, 0.01) << mass;
    }
}

TEST(Conveyor, CarriesCratesCarsAndCharacters) {
    for (const double speed : {0.02, 1.5, -4.0}) {
        Site site(body("belt", "box = [200, 1, 200]", 1, {0, 0.5, 0},
                       fmt::format("motion = 'static'\nrotation = [0, 90, 0]\nsurface_velocity = [{}, 0, 0]", speed)) +
                  body("crate", "box = [1, 1, 1]", 20, {-5, 1.5, 0}) +
                  "[[character]]\nname = 'walker'\nposition = [5, 1, 0]\n[[vehicle]]\nname = 'car'\ntype = "
                  "'sedan'\nposition = [0, 1, 0]\n");
        site.command(R"({"drive": {"target": "car", "brake": 1, "handbrake": true}})");
        site.run(2);
        std::map<std::string, Vec3d> starts;
        for (const char* name : {"crate", "car", "walker"}) starts[name] = site.position(name);
        run_through_a_snapshot(site, 2);
        for (const auto& [name, start] : starts)
            EXPECT_LT(length(site.position(name) - start - Vec3d{0, 0, -2 * speed}), 0.01) << name << ' ' << speed;
    }
}

TEST(BodyTraits, AreForeseenByAClient) {
    Site site(body("belt", "box = [20, 1, 2]", 1, {0, 0.5, 0}, "motion = 'static'\nsurface_velocity = [2, 0, 0]") +
              body("crate", "box = [1, 1, 1]", 20, {0, 1.5, 0}) +
              body("balloon", "sphere = 0.2", 1, {0, 5, 0}, "gravity_scale = -0.3") +
              body("shelf", "sphere = 0.2", 1, {3, 5, 0}, "lock_position = ['y']") +
              body("ball", "sphere = 0.2", 1, {0, 0.2, 5}, "velocity = [4, 0, 0]\nrolling_resistance = 0.2"));
    site.run(0.2);
    EXPECT_LT(prediction_error(site, 30), 0.005);
}

TEST(Turntable, NothingCreepsOffIt) {
    for (const auto& [rate, radius] : {std::pair{0.5, 4.0}, {-1.0, 3.5}, {0.2, 9.0}}) {
        for (const bool is_driven : {false, true}) {
            const auto riding = [&, r = rate](double x) {
                return fmt::format("velocity = [0, 0, {}]\nangular_velocity = [0, {}, 0]\n", -r * x, r);
            };
            Site site(body("deck", "box = [24, 1, 24]", 50'000, {0, 1.5, 0},
                           riding(0) + (is_driven ? "friction = 1" : "friction = 1\nmotion = 'kinematic'")) +
                      (is_driven ? joint("hinge", "deck", fmt::format("motor = {{ speed = {}, strength = 1e7 }}", rate))
                                 : "") +
                      body("crate", "box = [1, 1, 1]", 100, {-radius, 2.5, 0}, riding(-radius)) +
                      fmt::format("[[vehicle]]\nname = 'car'\ntype = 'sedan'\nposition = [{}, 2, 0]\n", radius) +
                      riding(radius));
            site.command(R"({"drive": {"target": "car", "brake": 1, "handbrake": true}})");
            site.run(2);
            const auto distance = [&](const char* name) {
                return std::hypot(site.position(name).x, site.position(name).z);
            };
            const double crate = distance("crate"), car = distance("car");
            site.run(10);
            EXPECT_NEAR(distance("crate"), crate, 0.005) << rate << ' ' << is_driven;
            EXPECT_NEAR(distance("car"), car, 0.01) << rate << ' ' << is_driven;
        }
    }
}

}  // namespace
}  // namespace crumple::content
