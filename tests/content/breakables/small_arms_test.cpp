#include <gtest/gtest.h>

#include "sim/breakables/blueprint.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

// How many rounds a wall stops before one gets through, up to 300.
int rounds_stopped(Site& site, double impulse, std::string_view source = "weapon") {
    const sim::Command round = site.parse(fmt::format(
        R"({{"shot": {{"from": [0, 1.5, -5], "to": [0, 1.5, 5], "impulse": {}, "source": "{}"}}}})", impulse, source));
    int stopped = 0;
    for (; stopped < 300; ++stopped) {
        site.step({&round, 1});
        if (site.all<sim::RaycastEvent>().back().hit == sim::EntityId::kNone) break;
    }
    return stopped;
}

TEST(SmallArms, PierceAWallOnceTheyAddUpToWhatAPieceHolds) {
    for (const double impulse : {4.0, 8.0, 30.0}) {
        Site site("[preset.brick]\ntoughness = 400\n" + wall());
        const int stopped = rounds_stopped(site, impulse);
        ASSERT_EQ(site.all<sim::DebrisEvent>().size(), 1U);
        const sim::Blueprint blueprint(site.scene.assets.back().content.get<sim::BreakableType>());
        double area = 0;
        for (const sim::EdgeIndex index : blueprint.node(site.all<sim::DebrisEvent>()[0].groups.at(0)).edges) {
            const sim::Edge& edge = blueprint.edges()[index];
            area += edge.kind == sim::Edge::Kind::kBond ? to_double(edge.area) : 0;
        }
        EXPECT_NEAR(stopped, 400 * area / impulse + 0.5, 1);
        EXPECT_EQ(site.bodies("wall").size(), 1U);
        EXPECT_TRUE(site.blocks(1, 1.5));
        EXPECT_EQ(sim::World(site.world.snapshot()).hash(), site.world.hash());
    }
}

TEST(SmallArms, OtherLightHitsAndWallsThatCannotBreakAreSpared) {
    Site tapped(wall());
    EXPECT_EQ(rounds_stopped(tapped, 8, "object"), 300);
    Site proof(wall() + "flags = 'no_breaking'\n");
    EXPECT_EQ(rounds_stopped(proof, 8), 300);
}

}  // namespace
}  // namespace crumple::content
