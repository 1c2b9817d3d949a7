// Types written as groups, the commands that act on them, and the world's settings.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/breakables/breakable_type.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

using sim::Motion;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string instance(std::string_view type, std::string_view keys = "") {
    return fmt::format("[[breakable]]\nname = 'it'\ntype = '{}'\n{}\n", type, keys);
}

std::string shot(double y, double impulse, double damage = 0, double x = 0) {
    return fmt::format(R"({{"shot": {{"from": [{0}, {1}, -5], "to": [{0}, {1}, 5], "impulse": {2}, "damage": {3}}}}})",
                       x, y, impulse, damage);
}

// Three blocks, one on another.
std::string totem(std::string_view head_keys = "", std::string_view keys = "") {
    return instance("totem", keys) + fmt::format(R"([types.totem]
        name = "foot"
        shape = {{ box = [1, 1, 1] }}
        position = [0, 0.5, 0]
        mass = 100
        strength = 1000
        [[types.totem.group]]
        name = "chest"
        shape = {{ box = [1, 1, 1] }}
        position = [0, 1.5, 0]
        mass = 20
        strength = 300
        [[types.totem.group]]
        name = "head"
        parent = "chest"
        shape = {{ box = [1, 1, 1] }}
        damaged_shape = {{ box = [0.2, 1, 1] }}
        position = [0, 2.5, 0]
        mass = 5
        strength = 500
        {}
        )",
                                                 head_keys);
}

TEST(Groups, TheWeakestLinkThatFeelsAHitBreaks) {
    Site passing(totem());
    passing.command(shot(2.5, 400));
    EXPECT_NEAR(to_double(passing.body("it/chest").mass), 25, 0.01);
    EXPECT_NEAR(passing.mass("it", Motion::kStatic), 100, 0.01);
    EXPECT_NEAR(passing.velocity("it/chest").z, 100.0 / 25, 0.5);

    Site damped(totem("pass_up = 0.1"));
    damped.command(shot(2.5, 600));
    EXPECT_NEAR(damped.mass("it", Motion::kStatic), 120, 0.01);

    Site uprooted(totem());
    uprooted.command(shot(0.5, 1100));
    EXPECT_NEAR(to_double(uprooted.body("it/foot").mass), 125, 0.01);
    EXPECT_EQ(uprooted.all<sim::RootBreakEvent>().size(), 1U);
}

TEST(Groups, HealthChangesTheShapeAndDeathRemovesIt) {
    Site site(totem("health = 100\nflags = ['disappears_when_dead']"));
    site.command(shot(2.5, 0, 40));
    EXPECT_TRUE(site.blocks(0.45, 2.5));
    site.command(shot(2.5, 0, 40));
    EXPECT_THAT(site.body("it").pieces->damaged, ElementsAre(2));
    site.command(shot(2.5, 0, 40, 0.4));
    EXPECT_EQ(site.all<sim::DamageEvent>().size(), 2U);
    site.command(shot(2.5, 0, 40));
    EXPECT_EQ(site.all<sim::DeathEvent>().at(0).cause.kind, "weapon");
    EXPECT_NEAR(site.mass("it"), 120, 0.01);
    site.command(R"({"restore": {"target": "it", "group": "head"}})");
    EXPECT_NEAR(site.mass("it", Motion::kStatic), 125, 0.01);
    EXPECT_TRUE(!site.body("it").pieces || site.body("it").pieces->damaged.empty());
}

TEST(Groups, AnInstancesFlagsProtectIt) {
    Site site(totem("health = 10", "flags = ['no_breaking', 'no_damage']"));
    site.command(shot(2.5, 1e5, 100));
    site.command(R"({"break_off": {"target": "it"}})");
    EXPECT_EQ(site.all<sim::RefusedEvent>().size(), 1U);
    EXPECT_FALSE(site.body("it").pieces);
    site.command(R"({"set_flags": {"target": "it", "flags": []}})");
    site.command(R"({"break_off": {"target": "it", "group": "head"}})");
    EXPECT_NE(site.find("it/head"), nullptr);
    EXPECT_EQ(Site(totem("", "anchor = 'none'\nflags = 'no_activation'")).body("it").motion, Motion::kStatic);
}

TEST(Groups, APaneCracksAndHoldsAndThenOpens) {
    Site site(instance("window"));
    // Far enough apart that none goes through another's hole.
    for (const double y : {0.2, 1.15}) {
        for (int hit = -2; hit <= 2; ++hit) site.command(shot(y, 0, 1, hit * 0.26));
    }
    EXPECT_EQ(site.body("it").pieces->panes.at(0).hits.size(), sim::PaneRecord::kMaxHits);
    EXPECT_TRUE(site.blocks(0, 0.7));
    site.command(shot(0.7, 20));
    EXPECT_TRUE(site.body("it").pieces->panes.at(0).open);
    EXPECT_FALSE(site.blocks(0, 0.7));
    EXPECT_EQ(site.bodies("it").size(), 1U);
}

TEST(Groups, AnAnimatedOneFollowsItsKeyframesUntilItsMountGoes) {
    Site site(instance("barrier"));
    site.run(4);
    EXPECT_NEAR(to_double(site.world.motion(site.body("it/boom").id).pose.rotation.z), 0.3624, 0.002);  // sin(42.5 / 2)
    site.command(R"({"break_off": {"target": "it"}})");
    EXPECT_EQ(site.body("it/boom").motion, Motion::kDynamic);
    site.command(R"({"repair": {"target": "it"}})");
    EXPECT_EQ(site.body("it/boom").motion, Motion::kKinematic);
}

TEST(Groups, SomeDoNotSlowVehicles) {
    const auto speed_after = [](std::string_view flags) {
        Site site(fmt::format(R"([[breakable]]
            name = "it"
            type = {{ shape = {{ box = [1, 1, 1] }}, position = [0, 0.5, 0], mass = 700, strength = 2000, flags = [{}] }}
            [[vehicle]]
            name = "car"
            type = "sedan"
            position = [0, 0, -3.2]
            velocity = [0, 0, 15])",
                              flags));
        site.run(0.2);
        return site.velocity("car").z;
    };
    EXPECT_LT(speed_after(""), 11);
    EXPECT_GT(speed_after("'does_not_affect_vehicles'"), 14);
}

TEST(Tuning, ChangesWhatHoldsWhileTheWorldRuns) {
    for (const char* change :
         {R"({"tune_preset": {"name": "brick", "toughness": 1e6}})", R"({"tune_breaking": {"strength": 900}})",
          R"({"tune_breaking": {"sources": {"weapon": 0.001}}})"}) {
        Site site(wall());
        site.command(change);
        site.command(shot(1.5, 5000));
        EXPECT_TRUE(site.all<sim::BreakEvent>().empty()) << change;
    }
    Site site(wall());
    site.command(shot(1.5, 5000));
    EXPECT_FALSE(site.all<sim::BreakEvent>().empty());
}

TEST(Tuning, AnInstanceWaitsForItsType) {
    Site site("[[breakable]]\nname = 'it'\nawaits = 'late'\n");
    EXPECT_FALSE(site.blocks(0, 0.7));
    site.command(R"({"add_type": {"name": "late", "type": "window"}})");
    EXPECT_TRUE(site.blocks(0, 0.7));
    EXPECT_EQ(sim::World(site.world.snapshot()).hash(), site.world.hash());
}

TEST(Pool, RetiresTheOldestButNeverAPlayersOwn) {
    std::string text = "[world.breaking]\npool = 3\n";
    for (int i = 0; i < 4; ++i) {
        text += replaced(replaced(wall("2, 2, 0.3", 12), "\"wall\"", fmt::format("'w{}'", i)), "[0, 1.5",
                         fmt::format("[{}, 1", 20 * i));
        if (i == 0) text += "flags = 'owned'\n";
    }
    Site site(text);
    const double whole = site.mass("w1");
    for (int i = 0; i < 3; ++i) {
        site.command(shot(1.8, 600, 0, 20 * i));
        site.settles(3);
    }
    ASSERT_EQ(site.all<sim::RetireEvent>().size(), 1U);
    EXPECT_GT(site.bodies("w0").size(), 1U);
    EXPECT_EQ(site.bodies("w1").size(), 1U);
    const double left = site.mass("w1");
    EXPECT_LT(left, whole);
    site.command(shot(0.3, 5000, 0, 20));
    EXPECT_LT(site.mass("w1", Motion::kStatic), left);
}

TEST(Detail, FarFromPlayersPiecesStayClusteredAndSmallOnesLeave) {
    const auto bodies_at = [](double distance) {
        Site site(wall() + ball(1, 0.1, 0, distance, 0.1));
        const double mass = site.mass("wall");
        site.command(R"({"set_players": {"entities": ["ball"]}})");
        site.command(explosion({0, 1.5, -1}, 5, 8, 2000));
        EXPECT_NEAR(site.mass("wall"), mass, 1);
        return site.bodies("wall").size();
    };
    EXPECT_EQ(bodies_at(20), 60U);
    EXPECT_LT(bodies_at(150), 40U);
    EXPECT_LT(bodies_at(400), 16U);

    Site site("[world]\ndebris_size = 2\n" + wall());
    site.command(explosion({0, 1.5, -1}, 5, 8, 2000));
    EXPECT_EQ(site.all<sim::DebrisEvent>().size(), 60U);
    EXPECT_EQ(site.mass("wall"), 0);
}

TEST(Detail, AChangeKeepsMassAndMotionAndLetsClustersBreak) {
    // High above the ground and weightless, so that the clusters drift apart and touch nothing.
    const std::string scene = "[world]\ngravity = [0, 0, 0]\n" + wall("6, 3, 0.3", 60, 1, "brick", 600);
    Site near(scene + ball(1, 0.1, 0, 400, 300));
    Site far(scene + ball(1, 0.1, 0, 400, 300));
    for (Site* site : {&near, &far}) {
        site->command(R"({"set_players": {"entities": ["ball"]}})");
        site->command(explosion({0, 300, -1}, 5, 8, 2000));
        site->run(5);
    }
    near.command(R"({"teleport": {"target": "ball", "position": [0, 300, -40]}})");
    far.step();
    for (Site* site : {&near, &far}) site->run(1);

    const std::vector<sim::BodyRecord> clusters = far.bodies("wall");
    ASSERT_EQ(near.bodies("wall").size(), clusters.size());
    for (const sim::BodyRecord& cluster : clusters) {
        const std::string name = far.world.structure().name_of(cluster);
        EXPECT_EQ(near.body(name).mass, cluster.mass) << name;
        EXPECT_LT(length(near.position(name) - far.position(name)), 0.001) << name;
        EXPECT_LT(length(near.velocity(name) - far.velocity(name)), 0.001) << name;
    }
    for (Site* site : {&near, &far}) site->command(explosion({0, 300, 0}, 150, 160, 5000));
    EXPECT_GT(near.bodies("wall").size(), 2 * far.bodies("wall").size());
}

TEST(Detail, AChangeKeepsDamage) {
    Site site(totem("health = 100") + ball(1, 0.1, 0, 400, 0.1));
    site.command(R"({"set_players": {"entities": ["ball"]}})");
    site.command(R"({"damage": {"target": "it", "group": "head", "amount": 60}})");
    site.command(R"({"teleport": {"target": "ball", "position": [10, 0.1, 0]}})");
    site.run(1);
    EXPECT_THAT(site.body("it").pieces->damaged, ElementsAre(2));
    site.command(R"({"damage": {"target": "it", "group": "head", "amount": 40}})");
    EXPECT_EQ(site.all<sim::DeathEvent>().size(), 1U);
}

TEST(Push, AForceActsForItsTime) {
    Site site("[world]\ngravity = [0, 0, 0]\n" + ball(10, 0.1, 0));
    site.command(R"({"push": {"target": "ball", "impulse": [20, 0, 0]}})");
    site.command(R"({"push": {"target": "ball", "force": [0, 0, 60], "seconds": 0.5}})");
    site.run(1);
    EXPECT_LT(length(site.velocity("ball") - Vec3d{2, 0, 3}), 0.001);
}

std::string random_command(sim::Random& random) {
    const auto pick = [&](double low, double high) { return low + (high - low) * to_double(random.fraction()); };
    const char* target = std::array{"wall", "wall", "it", "gate"}[random.below(4)];
    const std::uint32_t group = random.below(target[0] == 'w' ? 20 : 3);
    switch (random.below(12)) {
        case 0:
            return explosion({pick(-3, 8), pick(0, 3), pick(-1, 1)}, 0.2, pick(0.3, 2), pick(0, 3000));
        case 1:
            return fmt::format(R"({{"break_off": {{"target": "{}", "group": {}}}}})", target, group);
        case 2:
        case 3:
            return fmt::format(R"({{"restore": {{"target": "{}", "group": {}}}}})", target, group);
        case 4:
            return fmt::format(R"({{"damage": {{"target": "{}", "group": {}, "amount": 8}}}})", target, group);
        case 5:
            return fmt::format(R"({{"delete": {{"target": "{}", "group": {}}}}})", target, group + 1);
        case 6:
            return fmt::format(R"({{"repair": {{"target": "{}"}}}})", target);
        case 7:
            return fmt::format(R"({{"set_players": {{"entities": [{}]}}}})", random.below(2) == 0 ? "" : "\"ball\"");
        default:
            return shot(pick(0, 3), pick(0, 1500), pick(0, 20), pick(-2, 9));
    }
}

TEST(Snapshots, RestoreAtAnyTickOfRandomHitsAndOperations) {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        sim::Random random{seed};
        Site site(
            fmt::format("[world.breaking]\npool = {}\nmedium_distance = 2\nlow_distance = 8\n", 3 + seed % 2 * 9) +
            fmt::format("cap = {}\n", seed / 2) + wall("4, 3, 0.3", 20) +
            instance("lamp_post", "position = [4, 0, 0]") +
            replaced(instance("barrier", "position = [6, 0, 0]"), "'it'", "'gate'") + ball(500, 0.3, 10));
        const double mass = site.mass("wall");
        sim::World copy(site.world.snapshot());
        for (int tick = 0; tick < 200; ++tick) {
            if (random.below(8) == 0) copy = sim::World(site.world.snapshot());
            std::vector<sim::Command> commands;
            if (random.below(4) == 0) commands.push_back(site.parse(random_command(random)));
            site.step(commands);
            copy.step(commands);
            ASSERT_EQ(copy.hash(), site.world.hash()) << "seed " << seed << ", tick " << tick;
            ASSERT_LT(site.mass("wall"), mass * 1.001);
        }
    }
}

TEST(Snapshots, AnImpossibleOneIsRefused) {
    Site site(wall());
    site.command(explosion({0, 1.5, -0.5}, 0.3, 1, 2000));
    using Spoil = void (*)(sim::Snapshot&);
    for (const Spoil spoil : std::initializer_list<Spoil>{
             [](sim::Snapshot& s) { s.breakables.wrecks[0].wear.pop_back(); },
             [](sim::Snapshot& s) { std::ranges::fill(s.breakables.wrecks[0].wear, 0); },
             [](sim::Snapshot& s) { s.breakables.wrecks[0].entity = sim::EntityId{0}; },
             [](sim::Snapshot& s) { s.structure.bodies.back().pieces->pieces = {999}; },
             [](sim::Snapshot& s) { s.structure.bodies.back().pieces.reset(); },
             [](sim::Snapshot& s) { s.assets.back().content.get<sim::BreakableType>().bonds[0].b = 999; },
             [](sim::Snapshot& s) { s.assets.back().content.get<sim::BreakableType>().groups[1].parent = 5; }}) {
        sim::Snapshot snapshot = site.world.snapshot();
        spoil(snapshot);
        EXPECT_NE(refusal_of([&] { return sim::World(snapshot).tick(); }), "accepted");
    }
}

TEST(BreakableTable, NamesItsMistakes) {
    const auto refusal = [](const std::string& text) { return refusal_of([&] { Site::load(text); }); };
    EXPECT_THAT(refusal(replaced(wall(), "brick", "bricks")), HasSubstr("material"));
    EXPECT_THAT(refusal(wall("6, 3, 0.3", 0)), HasSubstr("pieces"));
    EXPECT_THAT(refusal(wall() + "velocity = [1, 0, 0]"), HasSubstr("anchor"));
    EXPECT_THAT(refusal(replaced(totem(), "parent = \"chest\"", "parent = \"neck\"")), HasSubstr("parent"));
    EXPECT_THAT(refusal(instance("barrier", "anchor = 'none'")), HasSubstr("must have an anchor"));
}

}  // namespace
}  // namespace crumple::content
