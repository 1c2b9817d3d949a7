// What a game does to meshes of its own: crease(), craze(), and the same from C.
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include <gmock/gmock.h>

#include "client/math/dent_field.h"
#include "client/math/hashed_floats.h"
#include "client/meshes/polygons.h"
#include "crumple/c_api.h"

namespace crumple::client {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;
using Triple = std::array<float, 3>;

/// A metre's cube in 2 cells along each axis.
struct CubeLattice {
    template <class Offset>
    explicit CubeLattice(const Offset& offset_at) {
        for (int node = 0; node < 27; ++node) {
            offsets.push_back(to_array(offset_at(glm::vec3(glm::ivec3(node % 3, node / 3 % 3, node / 9)) / 2.0F)));
        }
    }
    DentLattice seeded(std::uint32_t seed) const {
        return {.cell_size = {0.5F, 0.5F, 0.5F}, .cells = {2, 2, 2}, .offsets = offsets, .seed = seed};
    }

    std::vector<Triple> offsets;
};

CubeLattice crushed_cube(float share) {
    return CubeLattice([share](const glm::vec3& node) { return kForward * (-share * node.z); });
}

Geometry lid_of_cube() {
    Geometry lid{{{{0, 1, 0}}, {{0, 1, 1}}, {{1, 1, 1}}, {{1, 1, 0}}}, {0, 1, 2, 0, 2, 3}};
    for (RenderVertex& vertex : lid.vertices) vertex.normal = to_array(kUp);
    return sliced_for_folds(lid, crushed_cube(0).seeded(0));
}

float area_of_mesh(const Geometry& geometry) {
    float area = 0;
    for (const Polygon& triangle : geometry.triangles(0, {})) area += length(triangle.area());
    return area;
}

bool have_the_same_places(std::span<const RenderVertex> first, std::span<const RenderVertex> second) {
    return std::ranges::equal(first, second, {}, &RenderVertex::position, &RenderVertex::position);
}

// docs/guides/wrecks.md gives these numbers.
TEST(Creases, MeetTheManualsTestVectors) {
    const glm::vec4 random = hashed_floats(7, 1, 2, 3, 1);
    EXPECT_THAT((std::array{random.x, random.y, random.z, random.w}),
                Pointwise(FloatNear(1e-4F), std::array{0.3569F, 0.4039F, 0.9686F, -0.7255F}));

    std::vector<Triple> offsets(12);
    offsets[9] = {0, 0, -0.25F};
    offsets[10] = {0.125F, 0, -0.5F};
    const DentLattice lattice{.cell_size = {0.5F, 1, 1}, .cells = {2, 1, 1}, .offsets = offsets, .seed = 7};
    struct Vector {
        Triple rest;
        Triple creased;
        VertexDamage damage;
    };
    const std::vector<Vector> vectors{{{0.5F, 1, 1}, {0.7953F, 1.1029F, 0.499F}, {1, 0.6314F}},
                                      {{0.8F, 0.4F, 0.7F}, {0.7931F, 0.3758F, 0.6755F}, {0.8297F, 0.6736F}},
                                      {{0.1F, 0.2F, 0.3F}, {0.1121F, 0.1802F, 0.2635F}, {0.3259F, 0.159F}},
                                      {{1, 0, 0}, {1, 0, 0}, {0, 0}}};
    for (const Vector& vector : vectors) {
        RenderVertex vertex{vector.rest};
        VertexDamage damage;
        crease(lattice, {&vertex, 1}, {}, {&damage, 1});
        EXPECT_THAT(vertex.position, Pointwise(FloatNear(1e-4F), vector.creased));
        EXPECT_NEAR(damage.crease, vector.damage.crease, 1e-4);
        EXPECT_NEAR(damage.scrape, vector.damage.scrape, 1e-4);
    }
}

TEST(Creases, LeaveWhatHasOnlyMovedOrTurnedSmoothAndPainted) {
    const glm::quat turn = glm::angleAxis(0.4F, direction_of({1, 2, 3}));
    const CubeLattice turned([&](const glm::vec3& node) { return turn * node + kLeft - node; });
    Geometry creased = lid_of_cube();
    Geometry smooth = creased;
    std::vector<VertexDamage> damage(creased.vertices.size(), {1, 1});
    crease(turned.seeded(1), creased.vertices, creased.indices, damage);
    deform(turned.seeded(1), smooth.vertices);
    for (std::size_t i = 0; i < damage.size(); ++i) {
        ASSERT_THAT(creased.vertices[i].position, Pointwise(FloatNear(1e-5F), smooth.vertices[i].position));
        ASSERT_THAT(creased.vertices[i].normal, Pointwise(FloatNear(1e-4F), to_array(turn * kUp)));
        ASSERT_EQ(damage[i].crease + damage[i].scrape, 0);
    }
}

TEST(Creases, RaiseRidgesOfHalfTheHeightThatKeepsASheetsLengthAndNoneBeyondItsEnds) {
    constexpr std::uint32_t kSeeds = 30;
    for (const float left : {0.8F, 0.6F, 0.4F}) {
        float height = 0;
        for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
            Geometry lid = lid_of_cube();
            crease(crushed_cube(1 - left).seeded(seed), lid.vertices, lid.indices);
            for (const Polygon& facet : lid.triangles(0, {})) {
                ASSERT_GT(dot(facet.normal(), facet.corners[0].normal), 0.999F);
                ASSERT_TRUE(facet.bounds().low.z > -1e-5F && facet.bounds().high.z < left + 1e-5F);
            }
            std::array<RenderVertex, 2> strip{{{{0.5F, 1, 0.25F}}, {{0.5F, 1, 0.5F}}}};
            crease(crushed_cube(1 - left).seeded(seed), strip, {});
            height += (strip[1].position[1] - strip[0].position[1]) / kSeeds;
        }
        const float whole_height = 0.25F * std::sqrt(1 - left * left);
        EXPECT_NEAR(height, whole_height / 2, 0.15F * whole_height) << left;
    }
}

TEST(Creases, StayNearTheLatticeAndDependOnlyOnItsSeedAndThePlace) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> shift(-0.2F, 0.2F);
    for (std::uint32_t seed = 0; seed < 10; ++seed) {
        const CubeLattice dents(
            [&](const glm::vec3&) { return glm::vec3{shift(random), shift(random), shift(random)}; });
        const Geometry rest = lid_of_cube();
        Geometry creased = rest;
        Geometry smooth = rest;
        std::vector<VertexDamage> damage(rest.vertices.size());
        crease(dents.seeded(seed), creased.vertices, creased.indices, damage);
        deform(dents.seeded(seed), smooth.vertices);
        for (std::size_t i = 0; i < damage.size(); ++i) {
            ASSERT_LT(distance(to_glm(creased.vertices[i].position), to_glm(smooth.vertices[i].position)), 0.5F / 2);
            ASSERT_TRUE(0 <= damage[i].scrape && damage[i].scrape <= damage[i].crease && damage[i].crease < 1.0001F);
        }
        // So two meshes that meet at a vertex stay together.
        RenderVertex alone = rest.vertices[40];
        crease(dents.seeded(seed), {&alone, 1}, {});
        EXPECT_EQ(alone.position, creased.vertices[40].position);

        Geometry other = rest;
        crease(dents.seeded(seed + 1), other.vertices, other.indices);
        EXPECT_FALSE(have_the_same_places(other.vertices, creased.vertices));
    }
}

TEST(Creases, IgnoreWhatDoesNotFit) {
    const Geometry rest = lid_of_cube();
    const CubeLattice dents = crushed_cube(0.5F);
    Geometry lid = rest;
    crease({.cells = {3, 2, 2}, .offsets = dents.offsets}, lid.vertices, lid.indices);
    EXPECT_TRUE(have_the_same_places(lid.vertices, rest.vertices));

    const std::array<std::uint32_t, 5> beyond{0, 1, 1'000'000, 2, 3};
    lid.vertices[0].position[0] = std::numeric_limits<float>::quiet_NaN();
    std::array<VertexDamage, 2> too_few{};
    crease(dents.seeded(1), lid.vertices, beyond, too_few);
    EXPECT_GT(too_few[1].crease, 0);
    EXPECT_TRUE(craze({.state = PaneState::State::kCracked}, rest.vertices, beyond).empty());
}

TEST(Creases, SlicingKeepsTheAreaAndLeavesEachTriangleInOneCellOfTheFolds) {
    const Geometry lid = lid_of_cube();
    EXPECT_NEAR(area_of_mesh(lid), 1, 1e-4);
    EXPECT_EQ(lid.indices.size() / 3, 2 * 4 * kFoldsInCell * kFoldsInCell);
    for (const Polygon& triangle : lid.triangles(0, {})) {
        EXPECT_THAT(to_array(triangle.bounds().size() * float{kFoldsInCell}),
                    Pointwise(FloatNear(1e-4F), Triple{0.5F, 0, 0.5F}));
    }
}

Geometry flat_window() {
    Geometry window{{{{-0.5F, -0.25F, 0}}, {{0.5F, -0.25F, 0}}, {{0.5F, 0.25F, 0}}, {{-0.5F, 0.25F, 0}}},
                    {0, 1, 2, 0, 2, 3}};
    for (RenderVertex& vertex : window.vertices) vertex.normal = to_array(kForward);
    return window;
}

// docs/guides/wrecks.md gives these numbers.
TEST(Crazing, MeetsTheManualsTestVectorsAndStaysOnItsGlass) {
    const Geometry window = flat_window();
    const std::vector<RenderVertex> web =
        craze({.entity = 7, .index = 2, .state = PaneState::State::kCracked}, window.vertices, window.indices);
    for (const glm::vec3& point : {glm::vec3{0.1833F, -0.0672F, 0.002F}, glm::vec3{0.2643F, -0.0621F, 0.002F},
                                   glm::vec3{0.1528F, -0.0225F, 0.002F}}) {
        EXPECT_TRUE(std::ranges::any_of(
            web, [&](const RenderVertex& vertex) { return distance(to_glm(vertex.position), point) < 1e-4F; }));
    }
    Box reach;
    for (const RenderVertex& vertex : web) reach.include(to_glm(vertex.position));
    EXPECT_THAT(to_array(reach.low), Pointwise(FloatNear(1e-4F), Triple{-0.5F, -0.25F, 0.002F}));
    EXPECT_THAT(to_array(reach.high), Pointwise(FloatNear(1e-4F), Triple{0.5F, 0.25F, 0.003F}));
    EXPECT_TRUE(craze({.entity = 7, .index = 2}, window.vertices, window.indices).empty());
}

TEST(Crazing, MakesADarkHoleOfAboutHalfALamp) {
    const Geometry lens = flat_window();
    for (std::uint32_t entity = 0; entity < 10; ++entity) {
        const std::vector<RenderVertex> drawn =
            craze({.entity = entity, .state = PaneState::State::kOpen}, lens.vertices, lens.indices);
        float dark = 0;
        for (std::size_t i = 0; i < drawn.size(); i += 3) {
            const auto at = [&](std::size_t corner) { return to_glm(drawn[i + corner].position); };
            if (drawn[i].colour[0] < 0.01F) dark += cross(at(1) - at(0), at(2) - at(0)).z / 2;
        }
        // An ellipse of 0.8 of its size has 0.64 * pi / 4 of its area.
        EXPECT_NEAR(dark / area_of_mesh(lens), 0.5, 0.15);
    }
}

TEST(CApi, CreasesAndCrazesAsCppDoes) {
    const CubeLattice dents = crushed_cube(0.5F);
    Geometry expected = lid_of_cube();
    Geometry lid = expected;
    std::vector<VertexDamage> expected_damage(lid.vertices.size());
    crease(dents.seeded(5), expected.vertices, expected.indices, expected_damage);
    const crumple_lattice lattice{.cell_size = {0.5F, 0.5F, 0.5F},
                                  .cells = {2, 2, 2},
                                  .offsets = dents.offsets[0].data(),
                                  .node_count = dents.offsets.size(),
                                  .seed = 5};
    auto* vertices = reinterpret_cast<crumple_vertex*>(lid.vertices.data());
    const std::size_t count = lid.vertices.size();
    std::vector<crumple_vertex_damage> damage(count);
    crumple_crease(&lattice, sizeof lattice, vertices, count, lid.indices.data(), lid.indices.size(), damage.data());
    EXPECT_TRUE(have_the_same_places(lid.vertices, expected.vertices));
    EXPECT_TRUE(std::ranges::equal(damage, expected_damage, {}, &crumple_vertex_damage::scrape, &VertexDamage::scrape));
    crumple_crease(nullptr, 0, nullptr, count, nullptr, count, nullptr);

    const std::vector<RenderVertex> web =
        craze({.entity = 3, .index = 1, .state = PaneState::State::kCracked}, lid.vertices, lid.indices);
    crumple_pane pane{};
    pane.entity = 3;
    pane.index = 1;
    pane.state = CRUMPLE_PANE_CRACKED;
    std::array<crumple_vertex, 3> room{};
    EXPECT_EQ(
        crumple_craze(&pane, sizeof pane, vertices, count, lid.indices.data(), lid.indices.size(), room.data(), 2),
        web.size());
    EXPECT_EQ(std::to_array(room[1].position), web.at(1).position);
    EXPECT_EQ(std::to_array(room[2].position), Triple{});
}

}  // namespace
}  // namespace crumple::client
