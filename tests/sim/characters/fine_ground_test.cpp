#include "tests/sim/characters/fine_ground.h"

#include <gmock/gmock.h>

#include "sim/world/snapshot.h"

namespace crumple::content {
namespace {

/// Its radius and its skin.
constexpr double kWalkerReach = 0.31;

/// Walks along Z for a second, pressing towards +X, and expects every tick on the ground and at full speed.
void expect_an_even_walk(const FineGround& ground, double speed, double press) {
    SCOPED_TRACE(fmt::format("cell {}, bumps {}, slope {}, turn {}, field {}, speed {}, press {}", ground.cell,
                             ground.bumps, ground.slope, ground.turn, ground.is_height_field, speed, press));
    constexpr double kAtWall = FineGround::kWidth / 2 - kWalkerReach;
    Course course(ground.scene(ground.has_wall ? kAtWall - 0.02 : 0));
    course.checks_each_step = false;
    course.run(0.3);
    course.walk(ground.turned({press, 0, speed}));
    course.run(0.2);
    Vec3d last = ground.turned(course.feet(), -1);
    const double first = last.z;
    // A ball on a slope stands higher than the ground under its middle.
    const double lift = kWalkerReach * (std::hypot(1, ground.slope) - 1);
    course.run(0.6, [&] {
        const Vec3d feet = ground.turned(course.feet(), -1);
        EXPECT_EQ(course.shown().footing, sim::Footing::kGrounded);
        EXPECT_NEAR(feet.y, ground.floor_at(feet.z) + lift - ground.bumps / 2, 0.001 + ground.bumps / 2);
        EXPECT_NEAR((feet.z - last.z) * 60, speed, speed * (ground.bumps > 0 && ground.has_wall ? 0.3 : 0.02));
        EXPECT_LT(feet.x, kAtWall + ground.bumps + (ground.is_height_field ? 0.005 : 0.001));
        last = feet;
    });
    EXPECT_GT(last.z - first, speed * 0.6 * 0.9);
    EXPECT_EQ(course.things_inside(), 0U);
}

TEST(FineMeshes, AWalkerWhoIsPlacedKneeDeepComesUp) {
    for (const double cell : {0.05, 1.0}) {
        for (const double depth : {0.1, 0.5, 0.8}) {
            const FineGround ground{.cell = cell};
            sim::Scene scene = ground.scene(0.01);
            for (sim::EntityDef& entity : scene.entities) {
                if (entity.kind.holds<sim::CharacterDef>())
                    entity.placement.pose.position.y -= from_double<sim::Coordinate>(depth);
            }
            Course course(scene);
            course.run(1.5);
            EXPECT_NEAR(course.feet().y, ground.floor_at(course.feet().z), 0.02) << cell << ", " << depth;
        }
    }
}

TEST(FineMeshes, IsWalkedAsCoarseGroundIs) {
    for (const bool is_field : {false, true}) {
        for (const double slope : {0.0, 0.6, -0.6}) {
            for (const double cell : {0.02, 0.1}) expect_an_even_walk({3, cell, 0, slope, 0, false, is_field}, 2, 0);
            expect_an_even_walk({3, 0.02, 0.004, slope, 0, false, is_field}, slope == 0 ? 0.2 : 2.5, 0);
        }
    }
}

TEST(FineMeshes, AWallIsSlidAlong) {
    for (const double cell : {0.025, 0.1, 0.2}) {
        for (const double press : {0.3, 4.0}) {
            expect_an_even_walk({3, cell, 0, 0, 30, true}, 2, press);
            expect_an_even_walk({3, cell, 0, 0.4, 0, true}, 2, press);
            if (cell < 0.05) expect_an_even_walk({3, cell, 0, 0, 0, true, true}, 2, press);
        }
    }
    expect_an_even_walk({3, 0.02, 0.004, 0, 0, true}, 2, 1);
}

TEST(FineMeshes, IsJumpedOnLeftFromInsideAndFallenOff) {
    for (const bool is_field : {false, true}) {
        Course course(FineGround{.length = 2, .cell = 0.02, .is_height_field = is_field}.scene());
        course.send(sim::Teleport{course.entity("walker"), {from_double<sim::Coordinate>(Vec3d{0, -0.2, 0})}});
        course.run(0.4);
        EXPECT_NEAR(course.feet().y, 0, 0.001);
        course.walk({}, true);
        course.run(0.3);
        EXPECT_GT(course.feet().y, 0.5);
        course.world = sim::World(course.world.snapshot());
        course.run(1);
        EXPECT_NEAR(course.feet().y, 0, 0.001);
        course.walk({0, 0, 2}, false, sim::Posture::kCrouch);
        course.run(1.5);
        EXPECT_LT(course.feet().y, -1);
    }
}

TEST(FineMeshes, StairsAreClimbedButNotALedgeOrACliff) {
    struct Case {
        double rise;
        double tread;
        bool is_climbed;
    };
    for (const auto& [rise, tread, is_climbed] :
         {Case{0.18, 0.3, true}, {0.28, 0.5, true}, {0.6, 1, false}, {0.04, 0.02, false}}) {
        constexpr std::uint32_t kRows = 301;
        sim::HeightFieldDef def{51, kRows, from_double<sim::Length>(Vec3d{1, 8, 6})};
        std::vector<std::uint16_t> samples;
        for (std::uint32_t row = 0; row < kRows; ++row) {
            const double y = rise * std::ceil(std::clamp(row * 0.02 - 3, 0.0, 1.0) / tread - 1e-6);
            samples.insert(samples.end(), def.columns, static_cast<std::uint16_t>(y / 8 * 65'535));
        }
        def.samples = sim::pack_grid(samples, def.columns);
        sim::Scene scene = FineGround{.length = 3, .cell = 0.5}.scene();
        scene.assets[0] = {sim::ShapeDef(def)};
        Course course(scene);
        course.walk({0, 0, 2});
        course.run(1.7);
        EXPECT_EQ(course.feet().z > 1.5, is_climbed) << rise;
        EXPECT_NEAR(course.feet().y, is_climbed ? rise * std::ceil(1 / tread) : 0, 0.01) << rise;
        course.walk({0, 0, -2});
        course.run(is_climbed ? 2 : 0.5);
        EXPECT_LT(course.feet().z, -0.5) << rise;
        EXPECT_NEAR(course.feet().y, 0, 0.001) << rise;
    }
}

TEST(Walkers, FeelNoSeamBetweenBodiesOrPieces) {
    std::string tiles;
    for (int index = 0; index < 30; ++index) {
        tiles += block(fmt::format("tile{}", index), {3, 0.2, 0.2}, {0, -0.1, index * 0.2 - 0.9});
        for (int course = 0; course < 12; ++course)
            tiles += block(fmt::format("brick{}_{}", index, course), {0.2, 0.15, 0.2},
                           {0.9, 0.075 + course * 0.15, index * 0.2 - 0.9});
    }
    const std::string pieces = R"(breakable = [
        { name = "floor", shape.box = [3, 0.2, 6], position = [0, -0.1, 2], anchor = "bottom", fracture.pieces = 60 },
        { name = "wall", shape.box = [0.2, 2, 6], position = [0.9, 1, 2], anchor = "bottom", fracture.pieces = 150 }]
)";
    for (const std::string& level : {tiles, pieces}) {
        const sim::Scene scene = load_text(level + walker("position = [0.48, 0, -0.5]")).scene;
        for (const double press : {0.0, 1.0, 8.0}) {
            Course course(scene);
            course.checks_each_step = false;
            course.walk({press, 0, 3});
            course.run(0.5);
            Vec3d last = course.feet();
            course.run(1, [&] {
                EXPECT_EQ(course.shown().footing, sim::Footing::kGrounded);
                EXPECT_NEAR(course.feet().y, 0, 0.001);
                EXPECT_NEAR(course.feet().x, press > 0 ? 0.8 - kWalkerReach : 0.48, 0.001);
                EXPECT_NEAR((course.feet().z - last.z) * 60, 3, 0.06)
                    << press << (level == tiles ? " on tiles" : " on pieces");
                last = course.feet();
            });
        }
    }
}

}  // namespace
}  // namespace crumple::content
