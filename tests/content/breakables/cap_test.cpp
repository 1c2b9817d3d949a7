// The cap on the breaks of one tick.
#include <gtest/gtest.h>

#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

std::size_t breaks_of_last_tick(const Site& site) {
    return static_cast<std::size_t>(std::ranges::count_if(
        site.world.events(), [](const sim::Event& event) { return sim::event_as<sim::BreakEvent>(event) != nullptr; }));
}

TEST(BreakCap, BreaksWaitTheirTurnAndNoneIsDropped) {
    for (const char* anchor : {"bottom", "none"}) {
        for (const std::size_t cap : {1U, 7U}) {
            Site site(fmt::format("[world]\ngravity = [0, 0, 0]\n[world.breaking]\npool = 2\ncap = {}\n", cap) +
                      wall("4, 3, 0.3", 24, 1, "brick", 20, anchor));
            const double mass = site.mass("wall");
            site.command(explosion({0, 10, -2}, 5, 8, 2000));
            EXPECT_EQ(breaks_of_last_tick(site), cap);
            for (int tick = 0; tick < 25; ++tick) {
                sim::World copy(site.world.snapshot());
                copy.step({});
                site.step();
                ASSERT_EQ(copy.hash(), site.world.hash());
                ASSERT_LE(breaks_of_last_tick(site), cap);
                ASSERT_NEAR(site.mass("wall"), mass, 0.1);
            }
            EXPECT_EQ(site.bodies("wall").size(), 24U);
            EXPECT_EQ(site.all<sim::RootBreakEvent>().size(), *anchor == 'b' ? 1U : 0U);
            for (const sim::BreakEvent& event : site.all<sim::BreakEvent>()) EXPECT_EQ(event.cause.kind, "explosion");
            for (const sim::BodyRecord& piece : site.bodies("wall"))
                EXPECT_GT(to_double(site.world.motion(piece.id).velocity).z, 0.5) << anchor << piece.part;
        }
    }
}

TEST(BreakCap, WhatBrokeAWallGoesThroughThePiecesThatWait) {
    const auto speed_after = [](int cap) {
        Site site(fmt::format("[world.breaking]\ncap = {}\n", cap) + wall() + ball(3000, 0.9, 15));
        site.run(0.3);
        return site.velocity("ball").z;
    };
    EXPECT_GT(speed_after(1), 0.9 * speed_after(0));
}

TEST(BreakCap, TheLowerOfTheTwoCountsAndLiftingOneFreesWhatWaits) {
    Site site("[world.breaking]\ncap = 20\n" + wall());
    site.command(R"({"cap_breaks": {"cap": 3}})");
    site.command(explosion({0, 1.5, -2}, 5, 8, 2000));
    EXPECT_EQ(breaks_of_last_tick(site), 3U);
    site.command(R"({"cap_breaks": {"cap": 50}})");
    EXPECT_EQ(breaks_of_last_tick(site), 20U);
    site.command(R"({"cap_breaks": {"cap": 0}})");
    EXPECT_EQ(breaks_of_last_tick(site), 20U);

    site.command(R"({"repair": {"target": "wall"}})");
    site.run(0.2);
    EXPECT_EQ(site.standing_share("wall"), 1);
    EXPECT_TRUE(site.world.snapshot().breakables.waiting.empty());
}

}  // namespace
}  // namespace crumple::content
