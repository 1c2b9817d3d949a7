// Where stress meets the cap, the pool, blasts and shots.
#include <gtest/gtest.h>

#include "sim/math/random.h"
#include "tests/content/breakables/house.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

std::size_t bodies_broken_off_in_last_tick(const Site& site) {
    return static_cast<std::size_t>(std::ranges::count_if(site.world.events(), [](const sim::Event& event) {
        const auto* broken = sim::event_as<sim::BreakEvent>(event);
        return broken != nullptr && broken->body != sim::BodyId::kNone;
    }));
}

std::size_t breaks_by(const Site& site, std::string_view cause) {
    return static_cast<std::size_t>(std::ranges::count_if(
        site.all<sim::BreakEvent>(), [&](const sim::BreakEvent& event) { return event.cause.kind == cause; }));
}

// No check that has just begun may have a group that waits. Returns whether one has begun beside such groups.
bool has_begun_check_beside_waiting(const Site& site, const sim::Snapshot& before, const sim::Snapshot& after) {
    bool has_begun = false;
    for (const sim::LoadedBody& loaded : after.breakables.loaded) {
        const auto earlier = std::ranges::find(before.breakables.loaded, loaded.body, &sim::LoadedBody::body);
        if (!loaded.check || earlier == before.breakables.loaded.end() || earlier->check) continue;
        for (const sim::WaitingBreak& waiting : before.breakables.waiting) {
            if (waiting.entity != site.world.structure().bodies().at(loaded.body).entity) continue;
            has_begun = true;
            EXPECT_EQ(std::ranges::count(loaded.check->bodies[0].groups, waiting.group), 0);
        }
    }
    return has_begun;
}

TEST(Collapse, ACheckLeavesOutWhatWaitsForTheCap) {
    // So many pieces that a check lasts for several ticks.
    Site site("[world.breaking]\ncap = 1\n" + wall("12, 4, 0.3", 400, 1, "brick", 4));
    site.command(explosion({0, 3, -1}, 2, 2.5, 2000));
    bool has_begun = false;
    for (sim::Snapshot before = site.world.snapshot(); site.world.tick() < 40 && !has_begun;) {
        site.step();
        sim::Snapshot after = site.world.snapshot();
        has_begun = has_begun_check_beside_waiting(site, before, after);
        before = std::move(after);
    }
    EXPECT_TRUE(has_begun);
}

TEST(Collapse, AWallFallsWhenABlastTakesItsSupportAndFillsThePool) {
    std::string text = "[world.breaking]\npool = 3\n";
    for (const int x : {-3, 0, 3}) {
        text += fmt::format(
            "[[breakable]]\nname = 'post{0}'\nshape.box = [0.3, 3, 0.3]\nposition = [{0}, 1.5, 0]\n"
            "fracture.pieces = 4\n",
            x);
    }
    Site site(text +
              "[[breakable]]\nname = 'lintel'\nshape.box = [0.3, 1, 0.3]\nposition = [0, 3.5, 0]\n"
              "fracture.pieces = 1\nmaterial = 'steel'\nflags = 'owned'\n");
    // It reaches the foot of each post, and not the lintel.
    const std::array commands{site.parse(explosion({0, 0, -0.5}, 2.9, 2.95, 20'000)),
                              site.parse(explosion({-3, 0, -0.5}, 1, 2, 20'000)),
                              site.parse(explosion({3, 0, -0.5}, 1, 2, 20'000))};
    site.step(commands);
    EXPECT_EQ(site.standing_share("lintel"), 0);
}

TEST(Collapse, AFullPoolRetiresWhatIsAtRestBeforeWhatAwaitsAVerdict) {
    // The house is the farther from the player.
    Site site("[world.breaking]\npool = 2\n" + house(1, 8) +
              "[[breakable]]\nname = 'post'\nshape.box = [0.3, 3, 0.3]\nposition = [30, 1.5, 0]\n" +
              ball(1, 0.1, 0, 32, 0.1));
    site.command(R"({"set_players": {"entities": ["ball"]}})");
    site.command(R"({"damage": {"target": "post", "group": 0, "amount": 1}})");
    site.run(0.5);
    for (const char* group : {"east0", "west0", "north0"})
        site.command(fmt::format(R"({{"delete": {{"target": "house", "group": "{}"}}}})", group));
    site.run(1);
    EXPECT_EQ(site.all<sim::RetireEvent>().at(0).entity, site.world.find_entity("post"));
    EXPECT_LT(site.standing_share("house"), 0.5);
}

TEST(Collapse, ASensorHoldsNothingUp) {
    Site site(wall() + "[[body]]\nname = 'zone'\nmotion = 'static'\nsensor = true\nshape.box = [20, 20, 20]\n");
    site.command(R"({"remove": {"target": "ground"}})");
    EXPECT_EQ(site.standing_share("wall"), 0);
}

TEST(Collapse, ALoadCountsByItsGroupsSources) {
    for (const int scale : {0, 1}) {
        Site site(fmt::format(
            "[[breakable]]\nname = 'shelf'\nanchor = 'right'\n[breakable.type]\nshape.box = [4, 0.5, 0.4]\n"
            "position = [0, 4.75, 0]\nfracture.pieces = 12\nsources.object = {}\n"
            "[[body]]\nname = 'weight'\nshape.box = [0.3, 0.2, 0.3]\nmass = 2000\nposition = [1.8, 5.1, 0]\n",
            scale));
        site.run(1);
        EXPECT_EQ(site.all<sim::BreakEvent>().empty(), scale == 0);
    }
}

TEST(Collapse, AHouseOnAMeshFallsUnderACapAmongBlastsAndShotsAndGoesOnFromSnapshots) {
    const Scratch scratch;
    const std::string floor = fmt::format(
        "[[body]]\nname = 'floor'\nmotion = 'static'\nshape.mesh = '{}'\n",
        scratch.write("floor.obj", "v -40 -0.2 -40\nv -40 -0.2 40\nv 40 -0.2 40\nv 40 -0.2 -40\nf 1 2 3 4\n").string());
    // It has a pane and a turning vane on its roof.
    std::string text = house(1, 12);
    text.insert(text.find("[[breakable]]"),
                "[[types.house.group]]\nname = 'pane'\nmaterial = 'glass'\nflags = ['glass']\nhealth = 100\n"
                "shape.box = [2, 1, 0.01]\nposition = [0, 3.75, -3]\n"
                "[[types.house.group]]\nname = 'vane'\nshape.box = [1, 0.2, 0.2]\nposition = [0, 5, 0]\n"
                "animation.keyframes = [{ time = 0 }, { time = 1, rotation = [0, 360, 0] }]\n");
    for (const std::uint64_t seed : {2U}) {
        SCOPED_TRACE(seed);
        sim::Random random{seed};
        const auto within = [&](double reach) { return reach * (static_cast<double>(random.below(201)) / 100 - 1); };
        const auto shot = [](double x, double y, double impulse) {
            return fmt::format(
                R"({{"shot": {{"from": [{0}, {1}, -9], "to": [{0}, {1}, 9], "impulse": {2}, "damage": 1}}}})", x, y,
                impulse);
        };
        Site site(fmt::format("[world.breaking]\ncap = {}\n{}{}", seed, floor, text));
        site.command(R"({"remove": {"target": "ground"}})");
        site.command(R"({"stop_animation": {"target": "house"}})");
        site.command(shot(within(0.5), 3.75, 0));
        const double chipped_at = 1 + within(1);
        for (int round = 0; round < 400 && site.all<sim::DebrisEvent>().empty(); ++round)
            site.command(shot(chipped_at, 1.5, 40));
        ASSERT_EQ(site.all<sim::DebrisEvent>().size(), 1U);
        ASSERT_GT(site.standing_share("house"), 0.99);
        ASSERT_FALSE(site.body("house").pieces->panes.empty());

        std::optional<sim::World> copy;
        int copies_in_mid_collapse = 0;
        for (int tick = 0; tick < 150; ++tick) {
            std::vector<sim::Command> commands;
            // A charge at each wall but the south one.
            const std::array<Vec3d, 4> charges{{{6.5, 1, 0}, {-6.5, 1, 0}, {-3, 1, 4.5}, {3, 1, 4.5}}};
            if (tick % 3 == 0 && tick < 12) {
                const Vec3d place = charges.at(tick / 3) + Vec3d{within(0.2), within(0.2), within(0.2)};
                commands.push_back(site.parse(explosion(place, 4, 4.5, 600)));
            }
            if (tick % 5 == 0) commands.push_back(site.parse(shot(within(6), 1.5 + within(1.4), 20)));
            site.step(commands);
            ASSERT_LE(bodies_broken_off_in_last_tick(site), seed) << tick;
            if (copy) {
                sim::checked_step(*copy, commands);
                ASSERT_EQ(copy->hash(), site.world.hash()) << tick;
            }
            if (tick % 7 != 0) continue;
            const sim::Snapshot snapshot = site.world.snapshot();
            if (!snapshot.breakables.waiting.empty() && !snapshot.breakables.loaded.empty()) ++copies_in_mid_collapse;
            copy.emplace(snapshot);
        }
        EXPECT_GT(copies_in_mid_collapse, 0);
        EXPECT_GT(breaks_by(site, "explosion"), 0U);
        EXPECT_GT(breaks_by(site, "load"), 0U);
        EXPECT_LT(site.standing_share("house"), 0.75);
        EXPECT_TRUE(site.world.snapshot().breakables.waiting.empty());
        const std::vector<sim::BodyRecord> bodies = site.bodies("house");
        EXPECT_TRUE(std::ranges::any_of(bodies, [](const sim::BodyRecord& body) { return body.pieces->is_clear; }));
        for (const sim::BodyRecord& body : bodies) {
            EXPECT_TRUE(body.pieces->waiting.empty()) << body.part;
            EXPECT_GT(site.position(body).y, -0.3) << body.part;
        }
    }
}

}  // namespace
}  // namespace crumple::content
