// What a group can set for itself: how it takes damage, and how it moves.
#include <numbers>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/core/world_core.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

// A board of 1 m by 1 m, whose middle is 1.5 m up.
std::string board_on_post(std::string_view keys) {
    return fmt::format(R"([[breakable]]
        name = "it"
        type = "sign"
        [types.sign]
        shape = {{ box = [0.1, 1, 0.1] }}
        position = [0, 0.5, 0]
        material = "wood"
        strength = 1e6
        [[types.sign.group]]
        name = "board"
        shape = {{ box = [1, 1, 0.1] }}
        position = [0, 1.5, 0]
        {}
        )",
                       keys);
}

std::string shot_at_board(double impulse, double damage) {
    return fmt::format(R"({{"shot": {{"from": [0, 1.5, -5], "to": [0, 1.5, 5], "impulse": {}, "damage": {}}}}})",
                       impulse, damage);
}

double health_lost(const Site& site) {
    double sum = 0;
    for (const sim::DamageEvent& event : site.all<sim::DamageEvent>()) sum += to_double(event.amount);
    return sum;
}

TEST(GroupKeys, SourcesScaleDamageAndBreaking) {
    const std::string keys = "health = 1000\nstrength = 500\nsources = { weapon = 3, explosion = 0.1, object = 0 }";
    Site site(board_on_post(keys) + ball(200, 0.2, 10));
    site.run(0.2);
    EXPECT_EQ(health_lost(site), 0);
    site.command(R"({"remove": {"target": "ball"}})");
    site.command(explosion({0, 1.5, -1}, 2, 3, 1000));
    EXPECT_NEAR(health_lost(site), 100, 0.1);
    site.command(shot_at_board(0, 10));
    EXPECT_NEAR(health_lost(site), 130, 0.1);
    EXPECT_TRUE(site.all<sim::BreakEvent>().empty());
    site.command(shot_at_board(170, 0));
    EXPECT_EQ(site.all<sim::BreakEvent>().size(), 1U);
}

TEST(GroupKeys, AHitUnderTheLeastForceTakesNoHealth) {
    // 6,000 N for a tick is 100 N s.
    for (const double speed : {9.0, 11.0}) {
        Site site("[world]\ngravity = [0, 0, 0]\n" +
                  board_on_post("health = 1000\nstrength = 1e6\nleast_force = 6000") + ball(10, 0.2, speed));
        site.command(explosion({0, 1.5, 1}, 0.96, 0.97, speed * 10));
        EXPECT_NEAR(health_lost(site), speed > 10 ? 110 : 0, 0.1);
    }
    for (const double mass : {5.0, 50.0}) {
        Site site(board_on_post("health = 1000\nstrength = 1e6\nleast_force = 6000") + ball(mass, 0.2, 10));
        site.run(0.2);
        EXPECT_EQ(health_lost(site) > 0, mass > 10);
    }
}

TEST(GroupKeys, APresetGivesHealthToGroupsAndPiecesThatHaveNone) {
    const std::string presets = "[preset.wood]\nhealth = 40\n[preset.brick]\nhealth = 25\n";
    for (const auto& [text, health] :
         {std::pair{board_on_post(""), 40}, {board_on_post("health = 7"), 7}, {wall(), 25}}) {
        Site site(presets + text);
        site.command(shot_at_board(0, 100));
        EXPECT_EQ(health_lost(site), health);
        EXPECT_EQ(site.all<sim::DeathEvent>().size(), 1U);
    }
}

TEST(GroupKeys, ASwingingGroupCanCollideWithWhatItHangsOn) {
    // It tips forward about its lower edge, and hangs down where the post is unless that stops it.
    const auto height_at_rest = [](bool collides) {
        Site site(board_on_post(fmt::format(
            "strength = 1e6\nhinge = {{ pivot = [0, 1, 0.05], axis = [1, 0, 0], limits = [0, 180], collides = {} }}\n"
            "[[types.sign.group]]\nshape = {{ box = [1, 0.1, 1] }}\nposition = [0, 0.85, 0.6]",
            collides)));
        site.command(R"({"unlatch": {"target": "it", "group": "board"}})");
        site.command(R"({"push": {"target": "it", "part": "board", "impulse": [0, 0, 60]}})");
        double lowest = 2;
        for (int tick = 0; tick < 90; ++tick) {
            site.step();
            lowest = std::min(lowest, site.position("it/board").y);
        }
        return lowest;
    };
    EXPECT_GT(height_at_rest(true), 0.9);
    EXPECT_LT(height_at_rest(false), 0.6);
}

TEST(GroupKeys, NameEffectsForCollisionDeathAndBreak) {
    Site site(board_on_post(
                  "health = 100\nstrength = 500\neffects = { collision = 'knock', break = 'snap', death = 'burst' }") +
              ball(1, 0.2, 10));
    site.run(0.2);
    site.command(R"({"damage": {"target": "it", "group": "board", "amount": 100}})");
    site.command(R"({"break_off": {"target": "it", "group": "board"}})");
    std::vector<std::string> names;
    for (const sim::EffectEvent& effect : site.all<sim::EffectEvent>()) {
        names.push_back(effect.name);
        EXPECT_LT(length(to_double(effect.point) - Vec3d{0, 1.5, 0}), 0.3);
    }
    EXPECT_THAT(names, ::testing::ElementsAre("knock", "burst", "snap"));
    EXPECT_THAT(refusal_of([] { Site::load(board_on_post("effects = { death = '" + std::string(33, 'a') + "' }")); }),
                ::testing::HasSubstr("32 bytes"));
}

TEST(Animation, StopsWhereItIsAndGoesOnFromThere) {
    const std::string barrier = "[[breakable]]\nname = 'it'\ntype = 'barrier'\n";
    const auto lift = [](const Site& site) {
        return to_double(site.world.motion(site.body("it/boom").id).pose.rotation.z);
    };
    Site steady(barrier);
    Site paused(barrier);
    for (Site* site : {&steady, &paused}) site->run(3.5);
    ASSERT_GT(lift(steady), 0.05);
    paused.command(R"({"stop_animation": {"target": "it"}})");
    paused.run(1);
    paused.command(R"({"stop_animation": {"target": "it", "group": "boom"}})");
    EXPECT_NEAR(lift(paused), lift(steady), 1e-4);

    sim::World copy(paused.world.snapshot());
    std::vector<sim::Command> commands{paused.parse(R"({"start_animation": {"target": "it"}})")};
    for (int tick = 0; tick < 30; ++tick, commands.clear()) {
        paused.step(commands);
        copy.step(commands);
        steady.step();
        ASSERT_NEAR(lift(paused), lift(steady), 1e-4);
        ASSERT_EQ(copy.hash(), paused.world.hash());
    }

    Site still(wall());
    still.command(R"({"start_animation": {"target": "wall"}})");
    EXPECT_EQ(still.all<sim::RefusedEvent>().size(), 1U);
}

// A tetrahedron as the nodes "post" and "vane". The clip turns the vane once about the axis in 2 s, and lifts it 1 m.
std::string write_vane(const Scratch& scratch, Vec3d axis) {
    std::vector<float> floats{0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0,   1, 0,   0, 0,
                              0, 0, 1, 0, 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0.5, 1, 1.5, 2};
    for (int key = 0; key < 5; ++key) {
        const Vec3d part = axis * std::sin(key * std::numbers::pi / 4);
        for (const double value : {part.x, part.y, part.z, std::cos(key * std::numbers::pi / 4)})
            floats.push_back(static_cast<float>(value));
    }
    for (int key = 0; key < 5; ++key) floats.insert(floats.end(), {1, 3 + static_cast<float>(key) / 4, 0});
    scratch.write("vane.bin", std::string(reinterpret_cast<const char*>(floats.data()), floats.size() * sizeof(float)));
    return scratch
        .write("vane.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"name": "post", "mesh": 0}, {"name": "vane", "mesh": 0, "translation": [1, 3, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"uri": "vane.bin", "byteLength": 304}], "bufferViews": [{"buffer": 0, "byteLength": 304}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 144, "componentType": 5126, "count": 5, "type": "SCALAR"},
            {"bufferView": 0, "byteOffset": 164, "componentType": 5126, "count": 5, "type": "VEC4"},
            {"bufferView": 0, "byteOffset": 244, "componentType": 5126, "count": 5, "type": "VEC3"}],
        "animations": [{"name": "spin", "samplers": [{"input": 1, "output": 2}, {"input": 1, "output": 3}],
            "channels": [{"sampler": 0, "target": {"node": 1, "path": "rotation"}},
                         {"sampler": 1, "target": {"node": 1, "path": "translation"}}]}]})")
        .string();
}

TEST(Animation, FollowsAClipThroughAWholeTurnAboutAnyAxis) {
    const Scratch scratch;
    const auto scene = [&](Vec3d axis, std::string_view clip) {
        return fmt::format(
            "[[breakable]]\nname = 'it'\ntype = {{ shape = {{ mesh = '{}' }}, "
            "group = [{{ nodes = 'vane', animation = {{ clip = '{}' }} }}] }}\n",
            write_vane(scratch, axis), clip);
    };
    for (const Vec3d axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}, normalised(Vec3d{1, 2, 3})}) {
        Site site(scene(axis, "spin"));
        for (int quarter = 1; quarter < 4; ++quarter) {
            site.run(0.5);
            const sim::Pose pose = site.world.core().dynamics().body(site.body("it/vane").id).pose();
            const Vec3d pivot = to_double(pose.to_world(from_double<sim::Length>(Vec3d{1, 3, 0})));
            EXPECT_LT(length(pivot - Vec3d{1, 3 + quarter / 4.0, 0}), 0.01);
            const double half = quarter * std::numbers::pi / 4;
            const Vec3d part{to_double(pose.rotation.x), to_double(pose.rotation.y), to_double(pose.rotation.z)};
            EXPECT_NEAR(std::abs(dot(part, axis) * std::sin(half) + to_double(pose.rotation.w) * std::cos(half)), 1,
                        1e-4);
        }
    }
    EXPECT_THAT(refusal_of([&] { Site::load(scene({0, 1, 0}, "wave")); }), ::testing::HasSubstr("spin"));
}

}  // namespace
}  // namespace crumple::content
