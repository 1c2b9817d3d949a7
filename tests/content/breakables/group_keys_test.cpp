// What a group can set for itself: how it takes damage, and how it moves.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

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

}  // namespace
}  // namespace crumple::content
