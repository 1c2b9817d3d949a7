#include "content/fracture/fracture.h"

#include <numbers>

#include <gmock/gmock.h>

#include "content/fracture/outline_fill.h"
#include "content/geometry/numbers.h"
#include "sim/breakables/support_graph.h"
#include "sim/math/random.h"
#include "tests/content/support/meshes.h"
#include "tests/content/support/scratch.h"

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
                SCOPED_TRACE(::testing::Message()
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

// Number by number, so that the pinned results do not depend on how a struct is hashed.
void add_bonds(sim::Hasher& hasher, const std::vector<sim::Bond>& bonds) {
    hasher.add(bonds.size());
    for (const sim::Bond& bond : bonds) hasher.add(bond.a, bond.b, bond.width);
}

void add_hulls(sim::Hasher& hasher, const std::vector<sim::PackedHull>& hulls) {
    hasher.add(hulls.size());
    for (const sim::PackedHull& hull : hulls) hasher.add(hull.coordinates);
}

TEST(Fracture, GivesTheSameBytesEverywhere) {
    sim::Hasher hasher;
    for (const Pattern pattern : kPatterns) {
        add_bonds(hasher, fracture(box(6, 3, 0.3), {60, pattern, 1}, {}).bonds);
        for (const sim::Group& group : fracture(sim::SphereDef{1_m}, {20, pattern, 2}, {}).groups) {
            for (const sim::GroupChild& child : group.children) add_hulls(hasher, child.shape.hulls);
        }
    }
    EXPECT_EQ(hasher.result(), 14277265216112419692U);
    EXPECT_NE(fracture(box(6, 3, 0.3), {.seed = 1}, {}), fracture(box(6, 3, 0.3), {.seed = 2}, {}));
}

TEST(Fracture, LevelsNestConnectedChunks) {
    for (const Pattern pattern : kPatterns) {
        for (const int levels : {2, 3}) {
            const sim::Blueprint blueprint = bake(box(6, 3, 0.3), {.pieces = 64, .pattern = pattern, .levels = levels});
            EXPECT_NEAR(volume_of(blueprint), 5.4, 0.01);
            EXPECT_NEAR(static_cast<double>(blueprint.node(0).subgroups.size()), levels == 2 ? 8 : 4, 1);
            int deepest = 0;
            for (const sim::GroupIndex group : blueprint.subtree(0)) {
                int depth = 0;
                for (sim::GroupIndex at = group; at != 0; at = blueprint.group(at).parent) ++depth;
                deepest = std::max(deepest, depth);
                EXPECT_EQ(sim::split({blueprint, blueprint.subtree(group)}).loose.size(), 1U);
            }
            EXPECT_EQ(deepest, levels);
        }
    }
}

TEST(OutlineFill, CoversEachPointThatOutlinesWindAroundOnce) {
    sim::Random random;
    const auto coordinate = [&] { return to_double(random.fraction()); };
    const auto is_left = [](Vec3d from, Vec3d until, Vec3d point) { return area_vector({from, until, point}).z > 0; };
    const Polygon window{{0.1, 0.2, 0}, {0.9, 0, 0}, {1, 0.8, 0}, {0.3, 0.9, 0}};
    for (int trial = 0; trial < 100; ++trial) {
        // Every other outline is on a coarse grid, where sides are level, overlap and meet at their ends.
        Polygon ring(3 + trial % 12);
        for (Vec3d& corner : ring) corner = {coordinate(), coordinate(), 0};
        for (Vec3d& corner : ring) {
            if (trial % 2 == 1) corner = {std::round(corner.x * 4) / 4, std::round(corner.y * 4) / 4, 0};
        }
        std::vector<OutlineSide> sides;
        sides.reserve(ring.size());
        for (std::size_t i = 0; i < ring.size(); ++i) sides.push_back({ring[i], ring[(i + 1) % ring.size()]});
        const std::vector<Triangle3d> triangles = fill_outlines(sides, window, 1e-8, 1'000'000).triangles;
        for (int sample = 0; sample < 100; ++sample) {
            const Vec3d point{coordinate(), coordinate(), 0};
            const auto holds = [&](const auto& convex) {
                for (std::size_t i = 0; i < convex.size(); ++i) {
                    if (!is_left(convex[i], convex[(i + 1) % convex.size()], point)) return false;
                }
                return true;
            };
            int winding = 0;
            for (const auto& [from, until] : sides) {
                if (from.y <= point.y && until.y > point.y && is_left(from, until, point)) ++winding;
                if (from.y > point.y && until.y <= point.y && !is_left(from, until, point)) --winding;
            }
            ASSERT_EQ(std::ranges::count_if(triangles, holds), winding != 0 && holds(window) ? 1 : 0) << trial;
        }
    }
}

ModelMesh turned_over(ModelMesh mesh, std::size_t every = 1) {
    for (std::size_t i = 0; i < mesh.triangles.size(); i += every)
        std::swap(mesh.triangles[i].vertices[1], mesh.triangles[i].vertices[2]);
    return mesh;
}

ModelMesh without(ModelMesh mesh, std::ptrdiff_t first, std::ptrdiff_t count) {
    mesh.triangles.erase(mesh.triangles.begin() + first, mesh.triangles.begin() + first + count);
    return mesh;
}

double area_in(const ModelMesh& mesh) {
    double area = 0;
    for (const ModelTriangle& triangle : mesh.triangles) area += length(area_vector(mesh.corners(triangle)));
    return area;
}

// What a closed mesh encloses, by cones to a point.
double volume_in(const ModelMesh& mesh, Vec3d apex = {}) {
    double volume = 0;
    for (const ModelTriangle& triangle : mesh.triangles)
        volume += dot(area_vector(mesh.corners(triangle)), mesh.corners(triangle)[0] - apex) / 3;
    return volume;
}

ModelMesh plain_ring() {
    return ring_mesh(24, 8, [](double, double) { return 0.3; });
}

FracturedMesh cut(const ModelMesh& mesh, const FractureOptions& options) {
    return fracture(mesh, options, {.density = sim::Density::of(kDensity)});
}

std::vector<std::tuple<std::string, ModelMesh, double>> mesh_specimens() {
    const ModelMesh cube = box_mesh({0, 0, 0}, {1, 1, 1});
    const ModelMesh pipe = without(without(cube, 10, 2), 4, 2) +
                           turned_over(without(without(box_mesh({0.2, 0, 0.2}, {0.8, 1, 0.8}), 10, 2), 4, 2));
    ModelMesh cracked = without(cube, 10, 2);
    add_quad(cracked, {{{0, 0, 0}, {0.3, 0, 0}, {0.3, 0, 1}, {0, 0, 1}}});
    add_quad(cracked, {{{0.3, 0, 0}, {1, 0, 0}, {1, 0, 1}, {0.3, 0, 1}}});
    ModelMesh sheet;
    add_quad(sheet, {{{0, 0, 0}, {2, 0, 0}, {2, 1, 0}, {0, 1, 0}}});
    ModelMesh bricks;
    for (int i = 0; i < 24; ++i) {
        const Vec3d low{0.5 * (i % 6), 0.3 * std::floor(i / 6.0), 0};
        bricks.append(box_mesh(low, low + Vec3d{0.4, 0.2, 0.2}));
    }
    return {{"cube", cube, 1},
            {"open base", without(cube, 10, 2), 1},
            {"open tube", without(without(box_mesh({0, 0, 0}, {1, 3, 1}), 10, 2), 4, 2), 3},
            {"open pipe", pipe, 0.64},
            {"inside out", turned_over(cube), 1},
            {"mixed winding", turned_over(cube, 3), 1},
            {"two-sided", cube + turned_over(cube), 1},
            {"cracked", cracked, 1},
            {"cavity", cube + turned_over(box_mesh({0.25, 0.25, 0.25}, {0.75, 0.75, 0.75})), 0.875},
            {"overlapping", box_mesh({-1.5, -0.5, 0}, {1.5, 0.5, 1}) + box_mesh({-0.5, -1.5, 0}, {0.5, 1.5, 1}), 5},
            {"arch", arch_mesh(), 4},
            {"ring", plain_ring(), volume_in(plain_ring())},
            {"bricks", bricks, 24 * 0.016},
            // A sheet gets a hundredth of its length, and each side of a closed foil grows 2 mm through the other.
            {"sheet", sheet, 2 * 0.02},
            {"foil", box_mesh({0, 0, 0}, {1, 1, 0.0001}), 0.0039},
            {"rod", box_mesh({0, 0, 0}, {0.01, 3, 0.01}), 0.0003},
            {"hall", box_mesh({-50, 0, -20}, {50, 10, 20}), 40'000}};
}

TEST(MeshFracture, AnyMeshKeepsItsVolumeAndHoldsTogether) {
    sim::Random random;
    for (const auto& [name, mesh, volume] : mesh_specimens()) {
        for (const Pattern pattern : kPatterns) {
            const int pieces = 12 + 4 * static_cast<int>(pattern);
            SCOPED_TRACE(::testing::Message() << name << ", pattern " << int(pattern));
            const sim::Blueprint blueprint(cut(mesh, {pieces, pattern, random.next()}).type);
            EXPECT_NEAR(volume_of(blueprint), volume, volume * 0.01);
            EXPECT_LE(static_cast<int>(blueprint.size()) - 1, pieces);
            EXPECT_GE(static_cast<int>(blueprint.size()) - 1, pieces / 2);
            EXPECT_EQ(sim::split({blueprint, blueprint.subtree(0)}).loose.size(), 1U);
        }
    }
}

TEST(MeshFracture, PiecesAreClosedAndKeepMaterialsAndUvs) {
    const ModelMesh open_box = without(box_mesh({3, 0, 0}, {4, 1, 1}, 1), 10, 2);
    const ModelMesh mesh = plain_ring() + open_box;
    for (const Pattern pattern : kPatterns) {
        const FracturedMesh result = cut(mesh, {.pieces = 25, .pattern = pattern, .levels = 2});
        const sim::Blueprint blueprint(result.type);
        ModelMesh skin;
        double patched = 0;
        for (const sim::GroupIndex group : blueprint.subtree(0)) {
            const PieceMesh& piece = result.meshes.at(group);
            const ModelMesh whole = piece.skin + piece.patches + piece.interior;
            const double volume = to_double(blueprint.node(group).moments.mass) / kDensity;
            EXPECT_NEAR(volume_in(whole), volume, volume * 0.05);
            EXPECT_NEAR(volume_in(whole, {5, -7, 3}), volume_in(whole), 1e-5);
            skin.append(piece.skin);
            patched += area_in(piece.patches);
            // A cut face's UVs are in metres.
            ModelMesh unwrapped = piece.interior;
            for (ModelVertex& vertex : unwrapped.vertices) vertex.position = {vertex.uv[0], vertex.uv[1], 0};
            EXPECT_NEAR(area_in(unwrapped), area_in(piece.interior), 1e-4);
        }
        EXPECT_NEAR(area_in(skin), area_in(mesh), 1e-6);
        EXPECT_NEAR(patched, 1, 1e-6);
        for (const ModelTriangle& triangle : skin.triangles) {
            const ModelVertex& vertex = skin.vertices[triangle.vertices[0]];
            ASSERT_EQ(triangle.material, vertex.position.x > 2 ? 1U : 0U);
            ASSERT_LT(std::hypot(vertex.uv[0] - vertex.position.x, vertex.uv[1] - vertex.position.y), 1e-5);
        }
    }
}

TEST(MeshFracture, HullsLeaveOpeningsClearAndDoNotOverlap) {
    sim::Random random;
    for (const int pieces : {1, 2, 5, 40}) {
        const sim::Blueprint arch(cut(arch_mesh(), {pieces}).type);
        for (int sample = 0; sample < 300; ++sample) {
            const sim::Offset point{random.between(-1.95_m, 1.95_m), random.between(0.05_m, 2.95_m), 0.25_m};
            const sim::Length into_opening = std::min(1_m - abs(point.x), 2_m - point.y);
            EXPECT_LE(pieces_at(arch, point, -0.001_m), into_opening > 0.15_m ? 0 : 1) << pieces;
            EXPECT_GE(pieces_at(arch, point, 0.02_m), into_opening < 0_m ? 1 : 0) << pieces;
        }
        EXPECT_EQ(pieces_at(sim::Blueprint(cut(plain_ring(), {pieces}).type), {}, 0.4_m), 0) << pieces;
    }
}

TEST(MeshFracture, AShellIsHollow) {
    const sim::Blueprint hut(cut(without(box_mesh({-2, 0, -2}, {2, 3, 2}), 10, 2), {.pieces = 40, .shell = 0.2}).type);
    EXPECT_NEAR(volume_of(hut), 4 * 3 * 4 - 3.6 * 2.8 * 3.6, 0.05);
    EXPECT_EQ(pieces_at(hut, {{}, 1_m, {}}, 0.8_m), 0);
}

TEST(MeshFracture, WhatCannotBreakIsRefusedWithItsCause) {
    const auto refusal = [](const ModelMesh& mesh) { return refusal_of([&] { cut(mesh, {}); }); };
    EXPECT_THAT(refusal(box_mesh({}, {0.01, 0.01, 0.01})), ::testing::HasSubstr("is 0.01 m long"));
    EXPECT_THAT(refusal(box_mesh({}, {1, 300, 1})), ::testing::HasSubstr("is 300 m long"));
    EXPECT_THAT(refusal(box_mesh({500, 0, 0}, {501, 1, 1})), ::testing::HasSubstr("reaches 501 m from its origin"));
    EXPECT_THAT(refusal(box_mesh({}, {1, 0, 0})), ::testing::HasSubstr("has no triangles with an area"));
}

TEST(MeshFracture, AHeapOfCrossingTrianglesStillGivesAType) {
    sim::Random random;
    for (int trial = 0; trial < 10; ++trial) {
        ModelMesh heap;
        for (int i = 0; i < 12; ++i) {
            heap.vertices.push_back(
                {to_double(sim::Vec3<sim::Ratio>{random.fraction(), random.fraction(), random.fraction()})});
        }
        const auto any = [&] { return static_cast<std::uint32_t>(random.next() % heap.vertices.size()); };
        for (int i = 0; i < 4 + 3 * trial; ++i) heap.triangles.push_back({{any(), any(), any()}});
        const sim::Blueprint blueprint(cut(heap, {.pieces = 6, .extra_hulls = 4}).type);
        EXPECT_EQ(sim::split({blueprint, blueprint.subtree(0)}).loose.size(), 1U);
    }
}

TEST(MeshFracture, GivesTheSameBytesEverywhere) {
    sim::Hasher hasher;
    for (const Pattern pattern : kPatterns) add_bonds(hasher, cut(arch_mesh(), {12, pattern, 1, {}, 2}).type.bonds);
    for (const sim::Group& group : cut(arch_mesh(), {12}).type.groups) {
        for (const sim::GroupChild& child : group.children) add_hulls(hasher, child.shape.hulls);
    }
    EXPECT_EQ(hasher.result(), 3971794492570170877U);
}

}  // namespace
}  // namespace crumple::content
