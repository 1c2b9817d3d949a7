// Cracked panes collide as the shards that clients draw.
#include "sim/breakables/pane.h"

#include <gtest/gtest.h>

#include "sim/breakables/blueprint.h"
#include "sim/core/world_core.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

std::string pane_of(std::string_view glass) {
    return fmt::format(
        "[[pane]]\nname = 'it'\nsize = [2, 2]\nposition = [0, 1, 0]\nglass = '{}'\nstrength = 1e4\nhealth = 1000\n",
        glass);
}

constexpr const char* kCrackingShot = R"({"shot": {"from": [0.2, 1.3, -5], "to": [0.2, 1.3, 5], "damage": 1}})";

TEST(Panes, RaysPassWhereShardsHaveFallenAndNowhereElse) {
    for (const char* glass : {"plate", "tempered", "reinforced"}) {
        Site site(pane_of(glass));
        site.command(kCrackingShot);
        site.command(explosion({-0.4, 0.7, -0.3}, 0.1, 1, 20));
        const sim::BodyRecord record = site.body("it");
        const auto& def = site.world.structure().entities().at(record.entity).def.kind.get<sim::BreakableDef>();
        ASSERT_EQ(def.glass.size(), 1U);
        EXPECT_EQ(def.glass[0].is_reinforced, *glass == 'r');

        const sim::Blueprint blueprint(
            site.scene.assets[static_cast<std::size_t>(def.type)].content.get<sim::BreakableType>());
        const sim::glass::FlatPane pane = sim::glass::pane_of_group(blueprint.node(0).shapes).value();
        sim::glass::CrackPattern pattern(pane.outline, sim::glass::rules_of(def.glass[0]),
                                         sim::glass::seed_of(static_cast<std::uint32_t>(record.entity), 0));
        for (const sim::PaneHit& hit : record.pieces->panes.at(0).hits) pattern.add(pane.hit_of(hit));
        const sim::World copy(site.world.snapshot());
        EXPECT_EQ(copy.hash(), site.world.hash());

        int holes = 0;
        for (const sim::glass::CrackPattern::Shard& shard : pattern.shards()) {
            constexpr double kUnits = sim::glass::kPaneUnitsPerMetre;
            if (static_cast<double>(area_of(shard.cell)) < 5e-5 * kUnits * kUnits) continue;
            const sim::glass::PanePoint middle = middle_of(shard.cell);
            const Vec3d from = Vec3d{0, 1, -1} + to_double(pane.axes.x) * (static_cast<double>(middle.x) / kUnits) +
                               to_double(pane.axes.y) * (static_cast<double>(middle.y) / kUnits);
            const auto hit = copy.core().dynamics().cast_ray(from_double<sim::Coordinate>(from), sim::kAxisZ,
                                                             from_double<sim::Length>(2));
            EXPECT_EQ(hit.has_value(), !shard.is_knocked_out) << glass;
            holes += shard.is_knocked_out ? 1 : 0;
        }
        EXPECT_GT(holes, 0) << glass;
    }
}

TEST(Panes, ASmallBodyFliesThroughAHoleAndALargeOneMeetsTheRest) {
    for (const double radius : {0.02, 0.6}) {
        Site site("[world]\ngravity = [0, 0, 0]\n" + pane_of("plate") + ball(0.1, radius, 0, 0, 1));
        site.command(explosion({0, 1, 0.3}, 0.1, 0.31, 200));
        site.command(R"({"set_velocity": {"target": "ball", "velocity": [0, 0, 3]}})");
        site.run(0.6);
        EXPECT_EQ(site.position("ball").z > 0, radius < 0.1);
    }
}

}  // namespace
}  // namespace crumple::content
