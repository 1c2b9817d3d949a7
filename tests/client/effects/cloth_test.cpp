#include "crumple/cloth.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include <gtest/gtest.h>

#include "client/effects/soft_bodies/cloth_mesh.h"
#include "client/math/vectors.h"
#include "crumple/error.h"
#include "sim/math/random.h"
#include "tests/client/effects/test_obstacles.h"
#include "tests/support/allocations.h"

namespace crumple::client {
namespace {

constexpr ClothGrid kFlag;
constexpr ClothWeather kBreeze{.wind = {5, 0, 0}};

glm::vec3 position(const Cloth& cloth, std::size_t particle) { return to_glm(cloth.vertices()[particle].position); }
glm::vec3 far_corner(const Cloth& cloth) { return position(cloth, cloth.vertices().size() - 1); }

void run(Cloth& cloth, float seconds, const ClothWeather& weather = {}, const ClothFrame& frame = {},
         float step = kFrame) {
    for (long i = std::lround(seconds / step); i > 0; --i) cloth.update(step, frame, weather);
}

/// Of the edge along the weave that is stretched most, as a share of its length.
float worst_stretch(const Cloth& cloth, const ClothGrid& grid) {
    float worst = 0;
    for (int i = 0; i < grid.columns * grid.rows; ++i) {
        const auto measure = [&](int other, float size, int count) {
            const float rest = size / static_cast<float>(count - 1);
            worst = std::max(worst, length(position(cloth, i) - position(cloth, other)) / rest - 1);
        };
        if (i % grid.columns > 0) measure(i - 1, grid.width, grid.columns);
        if (i >= grid.columns) measure(i - grid.columns, grid.height, grid.rows);
    }
    return worst;
}

float top_speed(Cloth& cloth, const ClothWeather& weather = {}, const ClothFrame& frame = {}) {
    const std::vector before(cloth.vertices().begin(), cloth.vertices().end());
    cloth.update(kFrame, frame, weather);
    float most = 0;
    for (std::size_t i = 0; i < before.size(); ++i) {
        most = std::max(most, length(position(cloth, i) - to_glm(before[i].position)) / kFrame);
    }
    return most;
}

ClothFrame turned_about(int axis, double degrees) {
    ClothFrame frame;
    frame.rotation[axis] = static_cast<float>(std::sin(degrees * std::numbers::pi / 360));
    frame.rotation[3] = static_cast<float>(std::cos(degrees * std::numbers::pi / 360));
    return frame;
}

TEST(Cloth, HangsWithLittleStretchAndComesToRest) {
    for (const auto& [size, particles] : {std::pair{0.3F, 8}, {1.0F, 20}, {4.0F, 20}, {2.0F, 32}}) {
        const ClothGrid grid{size, size, particles, particles, ClothGrid::Pins::kFirstRow};
        const ClothFrame level = turned_about(0, 90);
        Cloth cloth(grid, level);
        run(cloth, 15, {}, level);
        EXPECT_LT(worst_stretch(cloth, grid), 0.02F) << size;
        EXPECT_NEAR(far_corner(cloth)[1], -size, 0.03F * size);
        EXPECT_LT(top_speed(cloth, {}, level), 0.01F) << size;
    }
}

TEST(Cloth, ComplianceMeansTheSameAtAnyStep) {
    // Two hanging edges, each with a quarter of a kilogram at its end.
    const ClothGrid grid{1, 1, 2, 2, ClothGrid::Pins::kFirstRow};
    for (const int substeps : {1, 6, 24}) {
        for (const float step : {1.0F / 20, 1.0F / 60, 1.0F / 144, 1.0F / 1000}) {
            const ClothSettings settings{.density = 1,
                                         .stretch_compliance = 0.01F,
                                         .shear_compliance = 1e6F,
                                         .damping = 8,
                                         .substeps = substeps};
            Cloth cloth(grid, {}, settings);
            run(cloth, 4, {}, {}, step);
            constexpr float kHooke = 0.25F * 9.81F * 0.01F;
            EXPECT_NEAR(-far_corner(cloth)[1] - 1, kHooke, 0.05F * kHooke) << substeps << " " << step;
        }
    }
}

TEST(Cloth, AFlagFliesDownwindAndFlutters) {
    for (const float heading : {0.0F, 1.5F, 3.0F, 4.5F}) {
        const glm::vec3 downwind = {std::cos(heading), 0, std::sin(heading)};
        const ClothWeather weather{.wind = to_array(8.0F * downwind)};
        Cloth cloth(kFlag);
        run(cloth, 3, weather);
        float reach = 0;
        float flutter = 0;
        float stretch = 0;
        constexpr int kFrames = 240;
        for (int i = 0; i < kFrames; ++i) {
            flutter += top_speed(cloth, weather) / kFrames;
            reach += dot(far_corner(cloth), downwind) / kFrames;
            stretch = std::max(stretch, worst_stretch(cloth, kFlag));
        }
        EXPECT_GT(reach, 0.7F * kFlag.width) << heading;
        EXPECT_GT(flutter, 0.5F);
        EXPECT_LT(stretch, 0.05F);
    }
}

TEST(Cloth, AFlagTrailsBehindAFrameThatMovesThroughStillAirFarFromTheOrigin) {
    ClothFrame frame{.position = {100'000, 0, 100'000}};
    Cloth cloth(kFlag, frame);
    for (int i = 0; i < 240; ++i) {
        frame.position[2] += std::min(i, 120) * 0.002;
        cloth.update(kFrame, frame);
    }
    EXPECT_LT(far_corner(cloth)[2], -0.8F * kFlag.width);
    EXPECT_LT(worst_stretch(cloth, kFlag), 0.05F);
}

TEST(Cloth, AFlatSheetFallsAtItsTerminalSpeed) {
    const ClothFrame level = turned_about(0, 90);
    const ClothSettings settings{.damping = 0};
    Cloth cloth({1, 1, 2, 2, ClothGrid::Pins::kNone}, level, settings);
    run(cloth, 1, {}, level);
    const float terminal = std::sqrt(2 * settings.density * 9.81F / (1.2F * settings.drag));
    EXPECT_NEAR(top_speed(cloth, {}, level), terminal, 0.03F * terminal);
}

TEST(Cloth, PinsMoveAndLetGo) {
    Cloth cloth({1, 1, 8, 8, ClothGrid::Pins::kNone});
    cloth.pin(0, {0, 0, 0});
    cloth.pin(7, {0.8F, 0.1F, 0.2F});
    run(cloth, 1);
    EXPECT_LT(length(position(cloth, 7) - glm::vec3{0.8F, 0.1F, 0.2F}), 1e-4F);
    cloth.release(7);
    run(cloth, 3);
    EXPECT_LT(position(cloth, 7)[1], -0.5F);
    EXPECT_LT(length(position(cloth, 0)), 1e-4F);
    EXPECT_THROW(cloth.pin(64, {}), InputError);
}

TEST(Cloth, StaysCalmAfterATeleportALongFrameOrASeekWhilePaused) {
    ClothFrame elsewhere = turned_about(1, 170);
    elsewhere.position = {5000, 20, -3};
    for (const ClothFrame& frame : {elsewhere, turned_about(2, 180), ClothFrame{.position = {0, 0, 3}}}) {
        for (const float seconds : {0.0F, kFrame, 30.0F}) {
            Cloth cloth(kFlag);
            run(cloth, 1, kBreeze);
            cloth.update(seconds, frame, kBreeze);
            for (int i = 0; i < 30; ++i) {
                ASSERT_LT(worst_stretch(cloth, kFlag), 0.1F) << seconds;
                ASSERT_LT(top_speed(cloth, kBreeze, frame), 15);
            }
        }
    }
}

TEST(Cloth, AnyNumbersLeaveItFiniteAndItRecovers) {
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    constexpr std::array kAwkward = {0.0F, 1e-30F, 0.016F, -1.0F, 1.0F, 90.0F, 1e30F, kInfinity, -kInfinity, NAN};
    sim::Random random{3};
    const auto any = [&] { return kAwkward[random.below(kAwkward.size())]; };
    for (const float relaxation : {1.0F, 1.55F, 1.7F}) {
        Cloth cloth(kFlag, {}, {.over_relaxation = relaxation});
        for (int i = 0; i < 300; ++i) {
            cloth.update(any(), {{any(), any(), any()}, {any(), any(), any(), any()}},
                         {{any(), any(), any()}, {any(), any(), any()}, any()});
            for (const ClothVertex& vertex : cloth.vertices()) {
                ASSERT_LT(length(to_glm(vertex.position)), 10);
                ASSERT_NEAR(length(to_glm(vertex.normal)), 1, 1e-3F);
            }
        }
        run(cloth, 5, kBreeze);
        EXPECT_LT(worst_stretch(cloth, kFlag), 0.05F) << relaxation;
    }
}

TEST(Cloth, AllocatesOnlyWhenItIsMade) {
    const std::size_t before = testing::allocations();
    Cloth cloth(kFlag);
    const std::size_t made = testing::allocations();
    run(cloth, 0.5F, kBreeze);
    cloth.release(0);
    cloth.update(10, turned_about(1, 180), kBreeze);
    EXPECT_EQ(testing::allocations(), made);
    EXPECT_GT(made, before);
}

TEST(Cloth, TrianglesFaceTheWayOfTheNormals) {
    const Cloth cloth(kFlag);
    ASSERT_EQ(cloth.indices().size(), 6U * 15 * 11);
    for (std::size_t i = 0; i < cloth.indices().size(); i += 3) {
        const auto corner = [&](std::size_t k) { return position(cloth, cloth.indices()[i + k]); };
        EXPECT_GT(cross(corner(1) - corner(0), corner(2) - corner(0))[2], 0);
        EXPECT_GT(cloth.vertices()[cloth.indices()[i]].normal[2], 0.99F);
    }
}

TEST(Cloth, RefusesValuesOutsideTheirRanges) {
    EXPECT_THROW(Cloth({.columns = 1}), InputError);
    EXPECT_THROW(Cloth({.width = NAN}), InputError);
    EXPECT_THROW(Cloth(kFlag, {}, {.density = 0}), InputError);
    EXPECT_THROW(Cloth(kFlag, {}, {.over_relaxation = 2}), InputError);
}

TEST(ClothKernels, EveryWidthGivesTheSameBits) {
    for (const int side : {2, 5, 7, 12}) {
        const ClothMesh mesh = make_cloth_mesh(ClothGrid{1, 1, side, side + 1}, {});
        std::vector<std::vector<glm::vec3>> results;
        for (const ParticleKernels& kernels : ParticleKernels::supported()) {
            ParticleSolver solver(mesh.graph, {}, {}, kernels);
            solver.set_pinned(0, true);
            solver.tie(ParticleSolver::Limit::kTether, 0, {}, 0);
            solver.tie(ParticleSolver::Limit::kSecond, 3, {}, 0.2F);
            for (int frame = 0; frame < 10; ++frame) solver.update(kFrame, {}, {kBreeze});
            results.emplace_back(solver.points().begin(), solver.points().end());
            EXPECT_NE(results.back(), mesh.graph.points);
            EXPECT_EQ(results.back(), results.front());
        }
    }
}

}  // namespace
}  // namespace crumple::client
