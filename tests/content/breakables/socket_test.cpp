// The size at which loose pieces collide.
#include <gtest/gtest.h>

#include "sim/collision/mass.h"
#include "sim/core/world_core.h"
#include "tests/content/breakables/site.h"

namespace crumple::content {
namespace {

// The volume that collides, over that of the brick that it weighs.
double solid_share(const sim::World& world, const sim::BodyRecord& piece) {
    return to_double(sim::volume_of(*world.core().dynamics().body(piece.id).shape)) * 1800 / to_double(piece.mass);
}

TEST(Sockets, RubbleCollidesAsLargeAsItLooksAndComesToRest) {
    // The first throws the pieces, and the second leaves them in a heap.
    for (const double impulse : {2000.0, 450.0}) {
        Site site(wall("4, 3, 0.3", 24));
        site.command(explosion({0, 1.5, -2}, 5, 8, impulse));
        for (const sim::BodyRecord& piece : site.bodies("wall")) EXPECT_LT(solid_share(site.world, piece), 0.7);
        EXPECT_TRUE(site.settles(10));
        const sim::World copy(site.world.snapshot());
        EXPECT_EQ(copy.hash(), site.world.hash());
        for (const sim::BodyRecord& piece : site.bodies("wall")) {
            EXPECT_NEAR(solid_share(site.world, piece), 1, 0.01) << impulse;
            EXPECT_NEAR(solid_share(copy, piece), 1, 0.01);
        }
    }
}

TEST(Sockets, APieceThatStaysInAStandingWallStaysSmall) {
    Site site(wall("4, 3, 0.3", 24));
    site.command(R"({"break_off": {"target": "wall", "group": 12}})");
    EXPECT_TRUE(site.settles(3));
    EXPECT_LT(solid_share(site.world, site.body("wall/12")), 0.7);
    site.command(R"({"push": {"target": "wall", "part": 12, "impulse": [0, 0, 2000]}})");
    site.run(0.5);
    EXPECT_NEAR(solid_share(site.world, site.body("wall/12")), 1, 0.01);
}

}  // namespace
}  // namespace crumple::content
