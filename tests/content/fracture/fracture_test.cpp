#include "content/fracture/fracture.h"

#include <numbers>

#include <gtest/gtest.h>

#include "content/scene/numbers.h"
#include "sim/fragments/split.h"
#include "sim/math/random.h"

namespace crumple::content {
namespace {

using namespace sim::literals;

constexpr std::array kPatterns{Pattern::kUniform, Pattern::kClustered, Pattern::kRadial, Pattern::kSplinter};

// Enough that no piece is raised to the least mass of a body.
constexpr int kDensity = 2000;

sim::BoxDef box(double x, double y, double z) { return {from_double<sim::Length>(Vec3d{x, y, z})}; }

sim::Blueprint bake(const sim::ShapeDef& shape, const FractureOptions& options) {
    return sim::Blueprint(fracture(shape, options, {.density = sim::Density::of(kDensity)}));
}

double volume_of(const sim::Blueprint& blueprint) {
    return to_double(blueprint.moments_of(blueprint.subtree(0)).mass) / kDensity;
}

bool reaches(const sim::Convex& hull, const sim::Offset& point, sim::Length margin) {
    return std::ranges::all_of(hull.view().faces, [&](const auto& face) { return face.height_of(point) < margin; });
}

// How many pieces have the point inside them, or within `margin`.
int pieces_at(const sim::Blueprint& blueprint, const sim::Offset& point, sim::Length margin) {
    int count = 0;
    for (const sim::GroupIndex group : blueprint.subtree(0)) {
        count += std::ranges::any_of(blueprint.node(group).shapes,
                                     [&](const sim::SharedConvex& shape) { return reaches(*shape, point, margin); });
    }
    return count;
}

struct Specimen {
    sim::ShapeDef shape;
    double volume;
};

std::vector<Specimen> specimens() {
    const sim::CompoundDef arch{
        {{box(1, 3, 1), {-2_m, {}, {}}}, {box(1, 3, 1), {2_m, {}, {}}}, {box(5, 1, 1), {{}, 2_m, {}}}}};
    const sim::CompoundDef overlapping_cross{{{box(3, 1, 1)}, {box(1, 3, 1)}}};
    const sim::CompoundDef apart{{{box(1, 1, 1)}, {box(1, 1, 1), {3_m, {}, {}}}}};
    const sim::HullDef wedge{{{}, {3_m, {}, {}}, {{}, 2_m, {}}, {{}, {}, 1_m}}};
    return {{box(6, 3, 0.3), 5.4},
            {box(2, 8, 2), 32},
            {box(0.2, 3, 0.2), 0.12},
            {box(1.2, 1, 0.006), 0.0072},
            {arch, 11},
            {overlapping_cross, 5},
            {apart, 2},
            {wedge, 1}};
}

TEST(Fracture, PiecesTileTheShapeAndHoldTogether) {
    sim::Random random;
    for (const Specimen& specimen : specimens()) {
        const sim::Shape whole(specimen.shape);
        for (const Pattern pattern : kPatterns) {
            for (const int pieces : {1, 7, 60}) {
                SCOPED_TRACE(testing::Message()
                             << specimen.volume << " m^3, pattern " << int(pattern) << ", " << pieces);
                const sim::Blueprint blueprint = bake(specimen.shape, {pieces, pattern, random.next()});
                EXPECT_NEAR(volume_of(blueprint), specimen.volume, specimen.volume * 0.002);
                EXPECT_NEAR(static_cast<double>(blueprint.size() - 1), pieces, 0.25 * pieces + 1);
                EXPECT_EQ(sim::split({blueprint, blueprint.subtree(0)}).loose.size(), 1U);
                for (int sample = 0; sample < 40; ++sample) {
                    sim::Offset point;
                    for (int axis = 0; axis < 3; ++axis)
                        point[axis] = random.between(whole.bounds().low[axis], whole.bounds().high[axis]);
                    const auto is_inside = [&](sim::Length margin) {
                        return std::ranges::any_of(
                            whole.children(), [&](const auto& child) { return reaches(*child.convex, point, margin); });
                    };
                    EXPECT_LE(pieces_at(blueprint, point, -0.0005_m), is_inside({}) ? 1 : 0);
                    EXPECT_GE(pieces_at(blueprint, point, 0.0005_m), is_inside({}) ? 1 : 0);
                }
            }
        }
    }
}

TEST(Fracture, RoundShapesKeepTheirVolume) {
    constexpr double kBall = 4 * std::numbers::pi / 3;
    EXPECT_NEAR(volume_of(bake(sim::SphereDef{1_m}, {30})), kBall, 0.01);
    EXPECT_NEAR(volume_of(bake(sim::CapsuleDef{1_m, 2_m}, {30})), kBall + 2 * std::numbers::pi, 0.02);
}

TEST(Fracture, BondsAndFootingsHaveTheAreaOfTheirFaces) {
    const sim::Blueprint blueprint = bake(box(6, 3, 0.3), {60});
    double footing = 0;
    double bonded = 0;
    for (const sim::Edge& edge : blueprint.edges()) {
        if (edge.b != sim::kWorld) bonded += to_double(edge.area);
        if (edge.b == sim::kWorld && edge.normal == -sim::kAxisY) footing += to_double(edge.area);
    }
    EXPECT_NEAR(footing, 6 * 0.3, 0.05);
    // Hexagons have the least perimeter of any tiling, 3.72 times the root of their area.
    const double honeycomb = (60 * 3.72 * std::sqrt(18.0 / 60) - 18) / 2 * 0.3;
    EXPECT_GT(bonded, honeycomb);
    EXPECT_LT(bonded, 1.2 * honeycomb);
}

TEST(Fracture, PatternsLookLikeTheirNames) {
    const auto mean_over_pieces = [](Pattern pattern, const auto& measure) {
        const sim::Blueprint blueprint = bake(box(4, 3, 0.05), {100, pattern, 1, Vec3d{}});
        double sum = 0;
        for (sim::GroupIndex group = 1; group < static_cast<sim::GroupIndex>(blueprint.size()); ++group)
            sum += measure(blueprint.node(group));
        return sum / static_cast<double>(blueprint.size() - 1);
    };
    const auto slenderness = [](const sim::Node& node) {
        return to_double(node.bounds.size().x / node.bounds.size().y);
    };
    const auto is_central = [](const sim::Node& node) { return length(node.moments.centre) < 0.6_m ? 1 : 0; };
    EXPECT_LT(mean_over_pieces(Pattern::kUniform, slenderness), 1.3);
    EXPECT_GT(mean_over_pieces(Pattern::kSplinter, slenderness), 4);
    EXPECT_LT(mean_over_pieces(Pattern::kUniform, is_central), 0.13);
    EXPECT_GT(mean_over_pieces(Pattern::kRadial, is_central), 0.2);
}

TEST(Fracture, LeavesNoSlivers) {
    for (const Pattern pattern : kPatterns) {
        const sim::Blueprint blueprint = bake(sim::SphereDef{0.03_m}, {80, pattern});
        for (sim::GroupIndex group = 1; group < static_cast<sim::GroupIndex>(blueprint.size()); ++group) {
            EXPECT_GE(largest_component(blueprint.node(group).bounds.size()), sim::limits::kMinMovingSize);
        }
    }
}

TEST(Fracture, GivesTheSameBytesEverywhere) {
    sim::Hasher hasher;
    for (const Pattern pattern : kPatterns) {
        hasher.add(fracture(box(6, 3, 0.3), {60, pattern, 1}, {}).bonds);
        for (const sim::Group& group : fracture(sim::SphereDef{1_m}, {20, pattern, 2}, {}).groups) {
            for (const sim::GroupChild& child : group.children) hasher.add(child.shape.hulls);
        }
    }
    EXPECT_EQ(hasher.result(), 14277265216112419692U);
    EXPECT_NE(fracture(box(6, 3, 0.3), {.seed = 1}, {}), fracture(box(6, 3, 0.3), {.seed = 2}, {}));
}

}  // namespace
}  // namespace crumple::content
