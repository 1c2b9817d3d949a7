// Each kind of joint against closed forms.
#include "tests/content/joints/rig.h"

namespace crumple::content {
namespace {

using ::testing::HasSubstr;

TEST(Pendulum, KeepsItsPeriodAndMostOfItsSwing) {
    for (const char* type : {"hinge", "ball", "rod", "rope"}) {
        for (const auto& [arm, radius, mass] : {std::tuple(0.5, 0.1, 1.0), {2, 0.02, 0.01}, {10, 0.5, 4000}}) {
            constexpr double kSwing = 0.35;
            const bool is_rigid = type[0] != 'r';
            Site site(
                body("bob", fmt::format("sphere = {}", radius), mass,
                     {arm * std::sin(kSwing), 20 - arm * std::cos(kSwing), 0}) +
                joint(type, "bob", is_rigid ? "position = [0, 20, 0]\naxis = [0, 0, 1]" : "position = [0, 20, 0]"));
            const double reach = arm + (is_rigid ? 0.4 * radius * radius / arm : 0);
            const double expected = 2 * kPi * std::sqrt(reach / kGravity) * (1 + kSwing * kSwing / 16);
            const double period = period_of(site, 3 * expected, [&] { return site.position("bob").x; });
            EXPECT_NEAR(period / expected, 1, 0.005) << type << ' ' << arm;
            EXPECT_GT(site.position("bob").x, 0.95 * arm * std::sin(kSwing)) << type << ' ' << arm;
        }
    }
}

TEST(Rope, HardlyStretchesUnderAWreckingBall) {
    // Let go level with the hook, it pulls with three times its weight at the bottom.
    for (const Vec3d start : {Vec3d{10, 12, 0}, Vec3d{3, 12, 0}}) {
        Site site(body("ball", "sphere = 0.5", 4000, start) +
                  joint("rope", "ball", "position = [0, 12, 0]\nlength = 10"));
        double longest = 0;
        for (int tick = 0; tick < 300; ++tick) {
            site.step();
            longest = std::max(longest, gap_of(site, record_of(site)));
        }
        EXPECT_NEAR(longest, 10, 0.01);
    }
}

TEST(Tether, ARodPushesAndARopeDoesNot) {
    const auto height_after = [](const char* type) {
        Site site(body("ball", "sphere = 0.1", 5, {0, 12, 0}) + joint(type, "ball", "position = [0, 10, 0]"));
        site.run(0.5);
        return site.position("ball").y;
    };
    EXPECT_NEAR(height_after("rod"), 12, 0.001);
    EXPECT_NEAR(height_after("rope"), 12 - kGravity / 8, 0.01);
}

TEST(Spring, HasItsPeriodItsSagAndItsLimits) {
    const std::string weight = body("ball", "sphere = 0.1", 5, {0, 8, 0});
    Site free(weight + joint("spring", "ball", "position = [0, 10, 0]\nstiffness = 200"));
    const double sag = 5 * kGravity / 200;
    EXPECT_NEAR(period_of(free, 5, [&] { return free.position("ball").y - 8 + sag; }), 2 * kPi * std::sqrt(5.0 / 200),
                0.002);
    EXPECT_NEAR(free.position("ball").y, 8, 0.02);

    Site damped(weight + joint("spring", "ball", "position = [0, 10, 0]\nstiffness = 200\ndamping = 60"));
    EXPECT_TRUE(damped.settles(5));
    EXPECT_NEAR(damped.position("ball").y, 8 - sag, 0.002);

    Site stopped(weight + joint("spring", "ball", "position = [0, 10, 0]\nstiffness = 20\nlimits = [1, 2.3]"));
    EXPECT_TRUE(stopped.settles(5));
    EXPECT_NEAR(stopped.position("ball").y, 7.7, 0.002);
}

TEST(FixedJoint, MakesOneBodyOfTwo) {
    Site site(kWeightless + body("a", "box = [1, 1, 1]", 10, {0, 20, 0}) +
              body("b", "box = [1, 1, 1]", 30, {2, 20, 0}) + joint("fixed", "a", "to = 'b'"));
    site.command(R"({"push": {"target": "a", "impulse": [0, 0, 40]}})");
    site.run(2);
    const double inertia = 40.0 / 6 + 10 * 1.5 * 1.5 + 30 * 0.5 * 0.5;
    EXPECT_LT(length((site.velocity("a") + site.velocity("b") * 3) / 4 - Vec3d{0, 0, 1}), 0.001);
    EXPECT_NEAR(spin(site, "b").y, 40 * 1.5 / inertia, 0.03);
    EXPECT_LT(length(site.position("b") - site.position("a") - pointing(site, "b", {2, 0, 0})), 0.002);
}

std::string door(std::string_view keys) {
    return body("door", "box = [1, 2, 0.05]", 30, {0.5, 5, 0}) +
           joint("hinge", "door", fmt::format("position = [0, 5, 0]\n{}", keys));
}
constexpr double kDoorInertia = 30 * (1.0 / 3 + 0.05 * 0.05 / 12);

TEST(Hinge, StopsAtItsLimitsAtAnySpeed) {
    for (const double impulse : {-900.0, -20.0, 20.0, 900.0}) {
        Site site(door("limits = [-30, 170]"));
        site.command(fmt::format(R"({{"push": {{"target": "door", "impulse": [0, 0, {}]}}}})", -impulse));
        for (int tick = 0; tick < 240; ++tick) {
            site.step();
            ASSERT_NEAR(degrees_about_y(site, "door"), 70, 101) << impulse;
            ASSERT_LT(widest_gap(site), 0.01) << impulse;
        }
        EXPECT_NEAR(degrees_about_y(site, "door"), impulse < 0 ? -30 : 170, 0.5) << impulse;
    }
}

TEST(Hinge, FrictionAndMotorsGiveTheirTorque) {
    Site rubbing(door("friction = 4"));
    rubbing.command(R"({"push": {"target": "door", "impulse": [0, 0, -20]}})");
    rubbing.run(59.0 / 60);
    EXPECT_NEAR(spin(rubbing, "door").y, (10 - 4) / kDoorInertia, 0.01);
    EXPECT_TRUE(rubbing.settles(3));

    Site driven(door("motor = { speed = 3, strength = 10 }"));
    driven.run(1);
    EXPECT_NEAR(spin(driven, "door").y, 10 / kDoorInertia, 0.01);
    driven.run(4);
    EXPECT_NEAR(spin(driven, "door").y, 3, 0.002);
    driven.command(R"({"set_motor": {"target": "joint", "motor": {"target": -100, "strength": 500}}})");
    EXPECT_TRUE(driven.settles(5));
    EXPECT_NEAR(degrees_about_y(driven, "door"), -100, 0.1);
}

TEST(Hinge, ASlowMotorStaysAwakeAndAStalledOneSleeps) {
    Site site(door("motor = { speed = 0.01, strength = 100 }\nlimits = [0, 2]"));
    site.run(3);
    EXPECT_NEAR(degrees_about_y(site, "door"), 0.03 * 180 / kPi, 0.02);
    EXPECT_TRUE(site.settles(2));
}

TEST(Slider, MovesOnlyAlongItsAxis) {
    const auto cart = [](std::string_view keys) {
        return body("cart", "box = [1, 0.5, 0.5]", 10, {0, 20, 1}) +
               joint("slider", "cart", fmt::format("position = [0, 20, 0]\naxis = [4, -3, 0]\n{}", keys));
    };
    Site site(cart("friction = 20\nlimits = [-1, 5]"));
    site.run(1);
    EXPECT_LT(length(site.velocity("cart") - Vec3d{0.8, -0.6, 0} * (0.6 * kGravity - 2)), 0.005);
    EXPECT_TRUE(site.settles(3));
    EXPECT_LT(length(site.position("cart") - Vec3d{4, 17, 1}), 0.003);
    EXPECT_LT(length(pointing(site, "cart", {0, 1, 0}) - Vec3d{0, 1, 0}), 0.002);

    Site lift(cart("motor = { speed = -2, strength = 1000 }"));
    lift.run(1);
    EXPECT_LT(length(lift.velocity("cart") - Vec3d{-1.6, 1.2, 0}), 0.002);
}

std::string limb(std::string_view keys) {
    return body("limb", "box = [0.1, 0.6, 0.2]", 3, {0, 4.7, 0}) +
           joint("ball", "limb", fmt::format("position = [0, 5, 0]\n{}", keys));
}

TEST(Ball, StaysWithinItsConeAndTwist) {
    sim::test::Dice dice{{1}};
    Site site(limb("cone = 50\nlimits = [-20, 35]"));
    double widest = 0;
    for (int tick = 0; tick < 600; ++tick) {
        const auto [x, y, z] = dice.within(20);
        if (tick % 20 == 0)
            site.command(
                fmt::format(R"({{"set_velocity": {{"target": "limb", "angular_velocity": [{}, {}, {}]}}}})", x, y, z));
        site.step();
        const sim::Quat turn = site.world.motion(site.body("limb").id).pose.rotation;
        widest = std::max(widest, std::acos(pointing(site, "limb", {0, 1, 0}).y) * 180 / kPi);
        ASSERT_NEAR(2 * std::atan(to_double(turn.y) / to_double(turn.w)) * 180 / kPi, 7.5, 27.5 + 1);
    }
    EXPECT_NEAR(widest, 50, 1);
}

TEST(Ball, AMotorHoldsAPoseUpToItsStrength) {
    const auto lift_by = [](double strength) {
        Site site(limb(fmt::format("motor = {{ pose = [0, 0, 90], strength = {}, frequency = 20 }}", strength)));
        double lifted = 0;
        for (int tick = 0; tick < 600; ++tick) {
            site.step();
            lifted += std::acos(pointing(site, "limb", {0, 1, 0}).y) * 180 / kPi / 600;
        }
        EXPECT_GE(site.position("limb").x, -0.01);
        return lifted;
    };
    EXPECT_NEAR(lift_by(200), 90, 1);
    EXPECT_LT(lift_by(3 * kGravity * 0.3 / 4), 20);
}

TEST(Strength, AJointHoldsALoadUpToIt) {
    const auto breaks = [](std::string_view type, const std::string& keys) {
        Site site(body("beam", "box = [1, 0.1, 0.1]", 10, {0.5, 5, 0}) + joint(type, "beam", keys));
        site.run(0.5);
        EXPECT_EQ(record_of(site).cut.has_value(), site.position("beam").y < 4.5);
        return site.all<sim::JointBreakEvent>().size() == 1;
    };
    for (const double share : {0.9, 1.1}) {
        EXPECT_EQ(breaks("rope", fmt::format("position = [0.5, 9, 0]\nbreak_force = {}", 98.1 * share)), share < 1);
        EXPECT_EQ(breaks("fixed", fmt::format("position = [0, 5, 0]\nbreak_force = {}", 98.1 * share)), share < 1);
        EXPECT_EQ(breaks("fixed", fmt::format("position = [0, 5, 0]\nbreak_torque = {}", 49 * share)), share < 1);
    }
}

TEST(Strength, WhatBreaksAJointPaysOnlyForThat) {
    Site site(kWeightless + body("ball", "sphere = 0.2", 100, {0, 5, 0}, "velocity = [10, 0, 0]") +
              joint("rope", "ball", "position = [0, 5, 0]\nlength = 2.05\nbreak_force = 6000"));
    site.run(1);
    EXPECT_NEAR(site.velocity("ball").x, 10 - 6000.0 / 60 / 100, 0.01);
    EXPECT_EQ(site.all<sim::JointBreakEvent>().at(0).cause, "load");
}

TEST(Chain, HoldsTogetherAsItFallsAndWhips) {
    for (const auto& [links, last_mass, most] : {std::tuple(30, 1.0, 0.03), {10, 50, 0.04}}) {
        Site site(chain(links, last_mass));
        double widest = 0;
        for (int tick = 0; tick < 300; ++tick) {
            site.step();
            widest = std::max(widest, widest_gap(site));
            ASSERT_LT(site.position(fmt::format("link{}", links - 1)).y, 20.5);
        }
        EXPECT_LT(widest, most) << links;
    }
}

TEST(Sleep, JoinedBodiesSleepAndWakeTogether) {
    Site site(body("a", "sphere = 0.1", 1, {0, 8, 0}) + body("b", "sphere = 0.1", 1, {0, 5, 0}) +
              joint("rope", "a", "position = [0, 10, 0]", "upper") + joint("rope", "b", "to = 'a'"));
    EXPECT_TRUE(site.settles(1));
    const sim::JointsState before = site.world.snapshot().joints;
    site.run(1);
    EXPECT_TRUE(site.world.snapshot().joints == before);
    site.command(R"({"cut": {"target": "upper", "at": 0.25}})");
    EXPECT_EQ(site.world.statistics().awake_bodies, 2U);
    EXPECT_EQ(record_of(site, "upper").cut, from_double<sim::Ratio>(0.25));
    EXPECT_TRUE(site.settles(5));
    EXPECT_LT(site.position("a").y, 1);
}

TEST(Joint, FollowsAKinematicBodyAndCanLetItsBodiesCollide) {
    Site towed("[[body]]\nname = 'hook'\nmotion = 'kinematic'\nshape.sphere = 0.1\nposition = [0, 9, 0]\n" +
               body("load", "sphere = 0.1", 50, {0, 5, 0}) + joint("rope", "load", "to = 'hook'"));
    EXPECT_TRUE(towed.settles(1));
    towed.command(R"({"set_velocity": {"target": "hook", "velocity": [0, 2, 0]}})");
    towed.run(1);
    EXPECT_NEAR(towed.position("hook").y - towed.position("load").y, 4, 0.01);

    for (const bool collide : {false, true}) {
        Site site(body("box", "box = [1, 1, 1]", 10, {0, 1, 0}) +
                  joint("slider", "box", fmt::format("to = 'ground'\nlimits = [-1, 0]\ncollide = {}", collide)));
        EXPECT_TRUE(site.settles(2));
        EXPECT_NEAR(site.position("box").y, collide ? 0.5 : 0, 0.01);
    }
}

TEST(JointTable, NamesItsMistakes) {
    const auto refusal = [](std::string_view type, std::string_view keys) {
        return refusal_of([&] { Site::load(body("a", "sphere = 1", 1, {}) + joint(type, "a", keys)); });
    };
    EXPECT_THAT(refusal("hinged", ""), HasSubstr("type"));
    EXPECT_THAT(refusal("hinge", "to = 'b'"), HasSubstr("nothing is named"));
    EXPECT_THAT(refusal("hinge", "to = 'joint'"), HasSubstr("is a joint"));
    EXPECT_THAT(refusal("hinge", "to = 'a'"), HasSubstr("must differ"));
    EXPECT_THAT(refusal("hinge", "cone = 10"), HasSubstr("cone: is not for"));
    EXPECT_THAT(refusal("hinge", "limits = [10, -10]"), HasSubstr("lowest first"));
    EXPECT_THAT(refusal("ball", "motor = { speed = 1, strength = 1 }"), HasSubstr("pose"));
    EXPECT_THAT(refusal("rope", ""), HasSubstr("other end"));
    EXPECT_THAT(refusal("rope", "position = [0, 2000, 0]"), HasSubstr("1,000 m"));
    EXPECT_THAT(refusal("spring", "to = 'ground'"), HasSubstr("stiffness"));
}

}  // namespace
}  // namespace crumple::content
