// Cloth among colliders, made from meshes, and at several levels of detail.
#include <algorithm>

#include <gtest/gtest.h>

#include "client/effects/soft_bodies/bone_chain.h"
#include "client/effects/soft_bodies/detailed_cloth.h"
#include "crumple/error.h"
#include "tests/client/effects/test_obstacles.h"

namespace crumple::client {
namespace {

/// It turns a grid that hangs down so that it lies level, and reaches along +Z.
constexpr glm::quat kLevel{0.70710678F, -0.70710678F, 0, 0};

struct Sheet {
    Sheet(const ClothMesh& rest, const Frame& start, const ClothSettings& settings = {})
        : mesh(rest), frame(start), solver(rest, settings, start) {}
    Sheet(const ClothGrid& grid, const Frame& start, const ClothSettings& settings = {})
        : Sheet(make_cloth_mesh(grid, settings), start, settings) {}

    void run(float seconds, Obstacles* obstacles = nullptr, const ClothWeather& weather = {}) {
        for (long i = std::lround(seconds / kFrame); i > 0; --i) solver.update(kFrame, frame, {weather, obstacles});
    }
    glm::vec3 at(std::size_t i) const { return offset_between({}, frame.position) + solver.particles().points()[i]; }
    template <class Measure>
    float least(const Measure& measure) const {
        float result = 1e9F;
        for (std::size_t i = 0; i < mesh.graph.points.size(); ++i) result = std::min(result, measure(at(i)));
        return result;
    }
    float stretch() const {
        float worst = 0;
        for (const Edge& edge : mesh.graph.stretch)
            worst = std::max(worst, length(at(edge.a) - at(edge.b)) / edge.length);
        return worst - 1;
    }

    ClothMesh mesh;
    Frame frame;
    ClothSolver solver;
};

/// A square of 1 m, whose points are numbered with no pattern.
Surface shuffled_square(int side) {
    const ClothMesh grid = make_cloth_mesh(ClothGrid{1, 1, side, side}, {});
    const auto count = static_cast<std::uint32_t>(side * side);
    Surface surface{grid.graph.points, grid.uvs};
    std::vector<std::uint32_t> numbers(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        numbers[i] = i * 37 % count;
        surface.points[numbers[i]] = grid.graph.points[i];
    }
    for (const std::uint32_t index : grid.graph.indices) surface.indices.push_back(numbers[index]);
    return surface;
}

std::vector<std::uint32_t> top_row_of(const Surface& surface) {
    std::vector<std::uint32_t> row;
    for (std::uint32_t i = 0; i < surface.points.size(); ++i) {
        if (surface.points[i][1] == 0) row.push_back(i);
    }
    return row;
}

TEST(Drape, ClothLiesOnEachKindOfShapeAtItsThickness) {
    const std::vector<TestObstacles::Describe> shapes = {
        [](Colliders& all, auto world) { all.add_capsule(world, glm::vec3{}, glm::vec3{}, 0.4F); },
        [](Colliders& all, auto world) { all.add_capsule(world, glm::vec3{-2, 0.1F, 0}, glm::vec3{2, 0.1F, 0}, 0.3F); },
        [](Colliders& all, auto world) {
            all.add_box(world, {glm::vec3{-0.3F, 0, -0.3F}, glm::vec3{0.3F, 0.4F, 0.3F}});
        },
        [](Colliders& all, auto world) {
            all.add_triangle(world, {{glm::vec3{-9, 0.4F, -9}, glm::vec3{9, 0.4F, -9}, glm::vec3{0, 0.4F, 9}}});
        }};
    for (const TestObstacles::Describe& shape : shapes) {
        TestObstacles obstacles(shape);
        Sheet sheet({1.2F, 1.2F, 15, 15, ClothGrid::Pins::kNone}, {{-0.6, 0.7, -0.6}, kLevel}, {.density = 0.4F});
        sheet.run(3, &obstacles);
        EXPECT_NEAR(sheet.at(7 * 15 + 7)[1], 0.42F, 0.02F);
        const Colliders::Shape& solid = obstacles.within({}, {}).shapes()[0];
        EXPECT_GT(sheet.least([&](glm::vec3 point) { return nearest_surface(solid, point).distance; }), 0.01F);
        EXPECT_LT(sheet.stretch(), 0.05F);
    }
}

TEST(Drape, ClothSinksIntoADent) {
    constexpr std::array<float, 3> kStill = {};
    constexpr std::array<float, 3> kSunk = {0, -0.2F, 0};
    const DentField dents{.origin = {-1, -1, -1},
                          .cell_size = {2, 1, 2},
                          .offsets = {kStill, kStill, kSunk, kSunk, kStill, kStill, kSunk, kSunk},
                          .depth = 0.2F};
    TestObstacles obstacles([&](Colliders& all, ColliderBody body) {
        body.dents = &dents;
        all.add_box(body, {glm::vec3{-1, -1, -1}, glm::vec3{1, 0, 1}});
    });
    Sheet sheet({1, 1, 6, 6, ClothGrid::Pins::kNone}, {{-0.5, 0.1, -0.5}, kLevel});
    sheet.run(1.5F, &obstacles);
    EXPECT_NEAR(sheet.at(14)[1], -0.18F, 0.015F);
}

TEST(Drape, ABallPushesACurtainAsideAndLeavesItHanging) {
    float z = -1;
    TestObstacles obstacles([&](Colliders& all, ColliderBody ball) {
        ball.position += glm::vec3{0.5F, -0.6F, z};
        ball.velocity = glm::vec3{0, 0, 2};
        all.add_capsule(ball, glm::vec3{}, glm::vec3{}, 0.25F);
    });
    Sheet sheet({1, 1, 12, 12, ClothGrid::Pins::kFirstRow}, {}, {.damping = 3});
    float furthest = 0;
    for (int i = 0; i < 300; ++i) {
        z += 2 * kFrame;
        sheet.run(kFrame, &obstacles);
        furthest = std::max(furthest, sheet.at(9 * 12 + 6)[2]);
    }
    EXPECT_GT(furthest, 0.4F);
    EXPECT_GT(sheet.least([](glm::vec3 point) { return -std::abs(point[2]); }), -0.05F);
}

TEST(Drape, ClothThatWasPushedThroughAWallWorksItsWayBack) {
    for (const float thickness : {0.02F, 0.3F}) {
        // The wind holds the flag out, and then a wall appears across it.
        const ClothWeather weather{.wind = {5, 0, 0}};
        TestObstacles obstacles([&](Colliders& all, auto world) {
            all.add_box(world, {glm::vec3{0.55F, -5, -5}, glm::vec3{0.55F + thickness, 5, 5}});
        });
        Sheet sheet(ClothGrid{}, {});
        sheet.run(1, nullptr, weather);
        ASSERT_LT(sheet.least([](glm::vec3 point) { return -point[0]; }), -1.2F);
        sheet.run(4, &obstacles, weather);
        EXPECT_GT(sheet.least([](glm::vec3 point) { return -point[0]; }), -0.55F) << thickness;
    }
}

TEST(Drape, SelfCollisionKeepsFoldsApart) {
    const auto closest_folds = [](bool self_collision) {
        TestObstacles obstacles(TestObstacles::ground());
        Sheet sheet({0.2F, 1.5F, 5, 31, ClothGrid::Pins::kNone}, {{0, 1.55, 0}},
                    {.density = 0.4F, .bend_compliance = 500, .self_collision = self_collision});
        sheet.run(3, &obstacles);
        float closest = 1;
        for (std::size_t a = 0; a < 155; ++a) {
            for (std::size_t b = a + 20; b < 155; ++b) closest = std::min(closest, length(sheet.at(a) - sheet.at(b)));
        }
        return closest;
    };
    EXPECT_GT(closest_folds(true), 0.04F);
    EXPECT_LT(closest_folds(false), 0.02F);
}

TEST(Drape, AMeshHangsLikeAGridAndKeepsWithinItsRadiiOfAPose) {
    const Surface surface = shuffled_square(12);
    ClothMesh mesh = make_cloth_mesh(surface, {});
    mesh.pinned = top_row_of(surface);
    Sheet hanging(mesh, {{}, kLevel});
    hanging.run(5);
    EXPECT_LT(hanging.stretch(), 0.02F);
    EXPECT_NEAR(hanging.least([](glm::vec3 point) { return point[1]; }), -1, 0.02F);

    for (const glm::vec3 point : surface.points) mesh.radii.push_back(-0.2F * point[1]);
    Sheet cape(mesh, {{}, kLevel});
    std::vector<glm::vec3> pose = surface.points;
    for (int i = 0; i < 90; ++i) {
        for (glm::vec3& point : pose) point[0] += 0.01F;
        cape.solver.pose(pose);
        cape.run(kFrame);
    }
    float furthest = 0;
    for (std::size_t i = 0; i < pose.size(); ++i) {
        const float distance = length(cape.at(i) - kLevel * pose[i]);
        EXPECT_LT(distance, mesh.radii[i] + 0.005F);
        furthest = std::max(furthest, distance);
    }
    EXPECT_GT(furthest, 0.18F);
}

TEST(Drape, AnEdgeOfTheAuthorsOwnGathersTheCloth) {
    const ClothDesc desc{.grid = {1, 1, 8, 8, ClothGrid::Pins::kFirstRow}, .edges = {{56, 63, 0.3F, 0}}};
    Sheet sheet(ClothModel(desc).levels[0].mesh, {});
    sheet.run(2);
    EXPECT_NEAR(length(sheet.at(56) - sheet.at(63)), 0.3F, 0.01F);
    EXPECT_THROW(ClothModel({.edges = {{0, 9999}}}), InputError);
    EXPECT_THROW(ClothModel({.mesh = Surface{{kUp, kUp, kUp}, {{}, {}, {}}, {0, 1, 3}}}), InputError);
}

TEST(Drape, ACoarseMeshDrivesAFineOne) {
    Surface pleated = shuffled_square(20);
    for (glm::vec3& point : pleated.points) point[2] = 0.02F * std::sin(20 * point[0]);
    const ClothDesc desc{
        .settings = {.damping = 4}, .grid = {1, 1, 5, 5, ClothGrid::Pins::kFirstRow}, .drawn = pleated};
    // It starts level, and swings down to the shape that it was drawn in.
    DetailedCloth cloth(std::make_shared<ClothModel>(desc), {{}, kLevel});
    for (int i = 0; i < 300; ++i) cloth.update(kFrame, {{}, kLevel}, {}, 0);
    ASSERT_EQ(cloth.vertices().size(), 400U);
    for (std::size_t i = 0; i < 400; ++i)
        EXPECT_LT(length(to_glm(cloth.vertices()[i].position) - pleated.points[i]), 0.01F);
}

TEST(Drape, DetailLevelsSwitchWithoutAPop) {
    const Surface surface = shuffled_square(17);
    for (const ClothDesc& desc :
         {ClothDesc{.grid = {1.5F, 1, 20, 14}}, ClothDesc{.grid = {1.5F, 1, 20, 14}, .smoothing = 2},
          ClothDesc{.mesh = surface, .pins = top_row_of(surface)}}) {
        DetailedCloth cloth(std::make_shared<ClothModel>(desc), {});
        const auto step = [&](float seconds, std::size_t level) {
            const std::vector before(cloth.vertices().begin(), cloth.vertices().end());
            cloth.update(seconds, {}, {{.wind = {4, 0, 2}}}, level);
            float furthest = 0;
            for (std::size_t i = 0; i < before.size(); ++i) {
                furthest =
                    std::max(furthest, length(to_glm(cloth.vertices()[i].position) - to_glm(before[i].position)));
            }
            return furthest;
        };
        float usual = 0;
        for (int i = 0; i < 60; ++i) usual = std::max(usual, step(kFrame, 0));
        for (const std::size_t level : {1U, 2U, 1U, 0U}) {
            EXPECT_LT(step(1e-4F, level), 1e-3F);
            EXPECT_EQ(cloth.level(), level);
            for (int i = 0; i < 35; ++i) ASSERT_LT(step(kFrame, level), 1.5F * usual) << level;
        }
    }
}

TEST(Bones, AChainSwingsAfterItsFrameAndSettlesOnItsPose) {
    const std::vector<glm::vec3> pose = {glm::vec3{}, 0.3F * kUp, 0.6F * kUp, 0.9F * kUp};
    Frame frame;
    BoneChain aerial(pose, {}, frame);
    for (int i = 0; i < 30; ++i) {
        frame.position[0] += i * 10.0 / 3600;
        aerial.update(kFrame, pose, frame, {{.gravity = {}}});
    }
    EXPECT_LT(aerial.joints()[3][0], -0.02F);
    EXPECT_NEAR(length(aerial.joints()[3] - aerial.joints()[2]), 0.3F, 1e-4F);
    frame.position[1] = 500;
    for (int i = 0; i < 180; ++i) aerial.update(kFrame, pose, frame, {{.gravity = {}}});
    EXPECT_LT(length(aerial.joints()[3] - pose[3]), 0.002F);
}

}  // namespace
}  // namespace crumple::client
