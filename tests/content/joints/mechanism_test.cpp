// Joints under heavy loads, at their limits, and coupled by gears and pulleys.
#include "tests/content/joints/rig.h"

namespace crumple::content {
namespace {

using ::testing::HasSubstr;

TEST(Welds, HoldAHeavyBodyOnLightOnes) {
    for (const double ratio : {1.0, 3.0, 10.0, 100.0, 10'000.0}) {
        for (const auto& [count, step] :
             {std::pair{4, Vec3d{0, 1, 0}}, {10, {0, 0.5, 0}}, {1, {2, 0, 0}}, {8, {0.6, 0, 0}}}) {
            std::string text;
            const Vec3d base{0, 10, 0};
            for (int index = 0; index <= count; ++index) {
                const Vec3d foot = base + step * index;
                const bool is_top = index == count;
                text += body(fmt::format("b{}", index),
                             is_top || step.y > 0 ? "box = [0.5, 0.5, 0.5]" : "box = [0.6, 0.05, 0.05]",
                             is_top ? ratio : 1, foot + step / 2 + Vec3d{0, 0, is_top ? 0.5 : 0}) +
                        joint("fixed", fmt::format("b{}", index),
                              fmt::format("position = [{}, {}, 0]\n{}", foot.x, foot.y,
                                          index > 0 ? fmt::format("to = 'b{}'", index - 1) : ""),
                              fmt::format("j{}", index));
            }
            Site site(text);
            const std::string top = fmt::format("b{}", count);
            const Vec3d start = site.position(top);
            EXPECT_TRUE(site.settles(2)) << ratio << ' ' << count;
            EXPECT_LT(length(site.position(top) - start), 0.01) << ratio << ' ' << count;
        }
    }
}

TEST(Chain, OfLightLinksHoldsAHeavyLoadAndGainsNoEnergy) {
    for (const auto& [links, load] :
         {std::pair{10, 3.0}, {10, 20.0}, {10, 1'000.0}, {10, 20'000.0}, {3, 1'000.0}, {30, 1'000.0}}) {
        SCOPED_TRACE(fmt::format("{} links, {} kg", links, load));
        Site site(chain(links, load));
        const std::string last = fmt::format("link{}", links - 1);
        double widest = 0;
        double highest = 0;
        for (int tick = 0; tick < 360; ++tick) {
            site.step();
            widest = std::max(widest, widest_gap(site));
            const double speed = length(site.velocity(last));
            if (load > 100) {
                ASSERT_LT(site.position(last).y + speed * speed / (2 * kGravity), 20.04 + 0.1 * links * links / load);
            }
            if (tick > 120) highest = std::max(highest, site.position(last).y);
        }
        EXPECT_LT(widest, 0.03);
        EXPECT_GT(highest, 20 - (load > 100 ? 0.1 : 0.9) * 0.4 * links);
    }
}

TEST(Chain, StopsAFallingLoadWithoutThrowingItBack) {
    for (const double load : {100.0, 5'000.0}) {
        // Folded, so that the load falls freely until it snaps taut.
        std::string text;
        for (int link = 0; link <= 10; ++link) {
            const double x = link % 2 == 0 ? 0 : 0.4;
            text += body(fmt::format("link{}", link), "box = [0.4, 0.05, 0.05]", link == 10 ? load : 1, {0.2, 20, 0},
                         "group = 1") +
                    joint("ball", fmt::format("link{}", link),
                          fmt::format("position = [{}, 20, 0]\n{}", x,
                                      link > 0 ? fmt::format("to = 'link{}'", link - 1) : ""),
                          fmt::format("joint{}", link));
        }
        Site site(text);
        for (int tick = 0; tick < 240; ++tick) {
            site.step();
            const double speed = length(site.velocity("link10"));
            ASSERT_LT(site.position("link10").y + speed * speed / (2 * kGravity), 20.05 + 20 / load)
                << load << ' ' << tick;
            ASSERT_LT(widest_gap(site), 0.05) << load << ' ' << tick;
        }
    }
}

TEST(Tether, ALightHookHandsOnAHeavyLoad) {
    for (const char* type : {"rope", "rod"}) {
        Site site(body("hook", "sphere = 0.1", 0.5, {3, 16, 0}) +
                  body("load", "box = [1, 1, 1]", 5'000, {4.2, 14.4, 0}) +
                  joint(type, "hook", "position = [0, 20, 0]", "upper") + joint(type, "load", "to = 'hook'"));
        for (int tick = 0; tick < 300; ++tick) {
            site.step();
            ASSERT_NEAR(length(site.position("load") - Vec3d{0, 20, 0}), 7, 0.01) << type << tick;
        }
    }
}

TEST(Hinge, AMotorStopsAtLimitsOfHalfATurn) {
    for (const char* shape : {"box = [1, 1, 0.1]", "box = [1, 0.02, 0.02]"}) {
        for (const auto& [low, high] : {std::pair{-180, 180}, {-179, 179}, {-180, 0}, {-10, 180}}) {
            for (const double speed : {-200.0, -10.0, 3.0, 10.0, 60.0}) {
                Site site(
                    kWeightless + body("door", shape, 10, {0.5, 5, 0}) +
                    joint("hinge", "door",
                          fmt::format(
                              "position = [0, 5, 0]\nlimits = [{}, {}]\nmotor = {{ strength = 2000, speed = {} }}", low,
                              high, speed)));
                double angle = 0;
                const auto run = [&] {
                    for (int tick = 0; tick < 150; ++tick) {
                        site.step();
                        angle += std::remainder(degrees_about_y(site, "door") - angle, 360);
                    }
                };
                run();
                ASSERT_NEAR(angle, speed > 0 ? high : low, 1) << shape << ' ' << speed;
                site.world = sim::World(site.world.snapshot());
                site.command(fmt::format(
                    R"({{"set_motor": {{"target": "joint", "motor": {{"strength": 2000, "speed": {}}}}}}})", -speed));
                run();
                ASSERT_NEAR(angle, speed > 0 ? low : high, 1) << shape << ' ' << speed;
            }
        }
    }
}

TEST(Slider, AMotorThatIsWeakenedLetsItsLoadDown) {
    Site site(body("lift", "box = [1, 1, 1]", 10, {0, 20, 0}) +
              joint("slider", "lift", "motor = { speed = 1, strength = 500 }"));
    site.run(0.5);
    site.command(R"({"set_motor": {"target": "joint", "motor": {"speed": 1, "strength": 48.1}}})");
    site.run(59.0 / 60);
    EXPECT_NEAR(site.velocity("lift").y, 1 - 5, 0.01);
}

TEST(Sleep, WhatHangsSleepsOnlyNearThePlumb) {
    for (const char* type : {"rope", "ball"}) {
        for (const auto& [length, aside] : {std::pair{10.0, 0.1}, {10.0, 0.02}, {30.0, 0.3}, {2.0, 0.01}}) {
            Site site(body("bob", "sphere = 0.6", 4'000, {aside, 50 - length, 0}) +
                      joint(type, "bob", "position = [0, 50, 0]"));
            if (site.settles(12)) {
                EXPECT_NEAR(site.position("bob").x, 0, 0.0006 * length) << type << ' ' << length;
            } else {
                EXPECT_GT(aside * std::sqrt(kGravity / length), 0.02) << type << ' ' << length;
            }
        }
    }
}

std::string geared_wheel(std::string_view name, double x, double mass, std::string_view keys) {
    return body(name, "box = [1, 0.2, 1]", mass, {x, 5, 0}) + joint("hinge", name, keys, fmt::format("{} axle", name));
}

TEST(Gear, KeepsItsRatioAndPassesTorqueOn) {
    for (const double ratio : {-1.0, 0.05, 3.0, -20.0}) {
        for (const double mass : {0.1, 6.0, 600.0}) {
            // The driven wheel's name sorts first, so its joint has to wait.
            Site site(
                geared_wheel("motor", 0, 6, "motor = { speed = 100, strength = 2 }") +
                geared_wheel("driven", 3, mass, fmt::format("gear = {{ joint = 'motor axle', ratio = {} }}", ratio)));
            site.run(1);
            const double expected = 2 / (1 + mass / 6 * ratio * ratio);
            EXPECT_NEAR(spin(site, "motor").y, expected, 0.01 * expected + 1e-4) << ratio << ' ' << mass;
            EXPECT_NEAR(degrees_about_y(site, "driven"), std::remainder(degrees_about_y(site, "motor") * ratio, 360),
                        0.1);
        }
    }
}

TEST(Gear, DrivesARackWakesItAndLetsGoWhenCut) {
    Site site(geared_wheel("pinion", 0, 6, "friction = 100") + body("rack", "box = [0.2, 2, 0.2]", 50, {2, 5, 0}) +
              joint("slider", "rack", "gear = { joint = 'pinion axle', ratio = 0.1 }"));
    EXPECT_TRUE(site.settles(2));
    site.command(R"({"set_motor": {"target": "pinion axle", "motor": {"speed": 5, "strength": 100}}})");
    sim::World copy(site.world.snapshot());
    for (int tick = 0; tick < 120; ++tick) {
        site.step();
        copy.step();
    }
    EXPECT_EQ(copy.hash(), site.world.hash());
    EXPECT_NEAR(site.velocity("rack").y, 0.5, 0.001);
    site.command(R"({"remove": {"target": "pinion axle"}})");
    site.run(0.5);
    EXPECT_LT(site.velocity("rack").y, -4);
}

std::string pulley(double mass, double ratio, std::string_view keys = "") {
    return body("left", "sphere = 0.2", 10, {-1, 20, 0}) + body("right", "sphere = 0.2", mass, {1, 20, 0}) +
           joint("rope", "left",
                 fmt::format("position = [-1, 30, 0]\npulley = {{ joint = 'other', ratio = {} }}", ratio)) +
           joint("rope", "right", fmt::format("position = [1, 30, 0]\n{}", keys), "other");
}

TEST(Pulley, IsAtwoodsMachine) {
    for (const auto& [mass, ratio] : {std::pair{10.0, 1.0}, {30.0, 1.0}, {20.0, 2.0}, {5.0, 3.0}, {5'000.0, 0.5}}) {
        Site site(pulley(mass, ratio));
        site.run(0.4);
        const double rise = kGravity * (10 * ratio - mass) / (mass + 10 * ratio * ratio);
        EXPECT_NEAR(site.velocity("right").y, rise * 0.4, 0.01) << mass << ' ' << ratio;
        EXPECT_NEAR(site.position("left").y - 20, (20 - site.position("right").y) * ratio, 0.002);
    }
}

TEST(Pulley, StopsAtItsWheelIsWoundByEitherRopeAndRunsOutWhenOneBreaks) {
    Site stopped(pulley(30, 1));
    stopped.run(4);
    EXPECT_NEAR(stopped.position("left").y, 29.9, 0.01);

    Site wound(pulley(10, 1));
    wound.command(R"({"wind": {"target": "other", "length": 8}})");
    wound.run(3);
    EXPECT_NEAR(wound.position("left").y + wound.position("right").y, 42, 0.02);

    wound.command(R"({"remove": {"target": "other"}})");
    EXPECT_TRUE(record_of(wound).cut.has_value());
    EXPECT_EQ(sim::World(wound.world.snapshot()).hash(), wound.world.hash());

    Site broken(pulley(10, 1, "break_force = 90"));
    broken.run(1);
    EXPECT_EQ(broken.all<sim::JointBreakEvent>().size(), 2U);
    EXPECT_LT(broken.position("left").y, 16);
}

TEST(Coupling, IsForeseenByAClient) {
    Site site(pulley(30, 2) + geared_wheel("pinion", 5, 6, "motor = { speed = 5, strength = 100 }") +
              body("arm", "box = [0.2, 2, 0.2]", 50, {7, 5, 0}) +
              joint("slider", "arm", "gear = { joint = 'pinion axle', ratio = 0.1 }", "arm rail"));
    site.run(0.5);
    EXPECT_LT(prediction_error(site, 20), 0.005);
}

TEST(Coupling, NamesItsMistakes) {
    const auto refusal = [](std::string_view first, std::string_view second) {
        return refusal_of([&] { Site::load(geared_wheel("a", 0, 1, first) + geared_wheel("b", 2, 1, second)); });
    };
    EXPECT_THAT(refusal("gear.joint = 'b axle'", "gear.joint = 'a axle'"), HasSubstr("circle"));
    EXPECT_THAT(refusal("gear.joint = 'c axle'", ""), HasSubstr("nothing is named"));
    EXPECT_THAT(refusal("gear = { joint = 'b axle', ratio = 0 }", ""), HasSubstr("at least 0.001"));
    EXPECT_THAT(refusal("pulley.joint = 'b axle'", ""), HasSubstr("is not for"));
    EXPECT_THAT(refusal_of([] { Site::load(pulley(1, 1, "pulley.joint = 'joint'")); }), HasSubstr("pulley of its own"));
}

TEST(JointsThreaded, GiveTheSameBitsWithAnyThreadsAndLanes) {
    std::string text = pulley(30, 1) + chain(10, 500);
    constexpr int kSide = 24;
    for (int index = 0; index < kSide * kSide; ++index) {
        const int x = index % kSide, y = index / kSide;
        const std::string name = fmt::format("n{}", index);
        text += body(name, "box = [0.5, 0.3, 0.4]", 1 + index % 3, {x + 0.0, 40, y + 5.0}, "group = 1");
        const std::string to = y == 0 ? "" : fmt::format("to = 'n{}'", index - kSide);
        const auto [type, keys] = std::array<std::pair<const char*, const char*>, 5>{
            {{"ball", "cone = 40\nlimits = [-20, 20]\nfriction = 0.1"},
             {"ball", "break_force = 300"},
             {"rope", ""},
             {"hinge", "axis = [1, 0, 0]\nlimits = [-50, 50]"},
             {"ball", ""}}}[index % 5];
        text += joint(type, name, fmt::format("position = [{}, 40, {}]\n{}\n{}", x, y + 4.5, to, keys), "v" + name);
        if (x > 0)
            text += joint("ball", name, fmt::format("position = [{}, 40, {}]\nto = 'n{}'", x - 0.5, y + 5, index - 1),
                          "h" + name);
    }
    const sim::Scene scene = Site::load(text);
    sim::World first(scene, {.simd = sim::Simd::kScalar});
    std::array others{sim::World(scene, {.threads = 3}), sim::World(scene, {.simd = sim::Simd::kUpTo4Lanes})};
    for (int tick = 0; tick < 30; ++tick) {
        first.step();
        for (sim::World& other : others) {
            other.step();
            ASSERT_EQ(other.hash(), first.hash()) << tick;
        }
        if (tick == 15) others[1] = sim::World(others[1].snapshot());
    }
}

}  // namespace
}  // namespace crumple::content
