#include <gtest/gtest.h>

#include "crumple/error.h"
#include "sim/collision/collide.h"
#include "sim/collision/shape_query.h"
#include "tests/sim/support/tracks.h"

namespace crumple::sim::test {
namespace {

double rolling_hills(double x, double z) { return 2 + 1.5 * std::sin(0.31 * x + 1) * std::cos(0.23 * z); }

TEST(PackedGrids, LoseNothingAndRefuseTheWrongSize) {
    Dice dice{{31}};
    for (int trial = 0; trial < 100; ++trial) {
        const auto columns = static_cast<std::size_t>(dice.scale(1, 70)),
                   rows = static_cast<std::size_t>(dice.scale(1, 70));
        const double roughness = dice.scale(1, 65536);
        std::vector<std::uint16_t> values(columns * rows);
        for (std::uint16_t& value : values) value = static_cast<std::uint16_t>(65535 - dice.between(0, roughness - 1));
        std::vector<std::uint8_t> bytes = pack_grid(values, columns);
        ASSERT_EQ(unpack_grid(bytes, columns, rows), values);
        EXPECT_THROW(unpack_grid(bytes, columns + 32, rows), InputError);
        bytes.pop_back();
        EXPECT_THROW(unpack_grid(bytes, columns, rows), InputError);
    }
    EXPECT_LT(terrain(256, 256, 40, rolling_hills).samples.size(), 257 * 257 * 9 / 8);
}

TEST(HeightFields, AnswerAsTheSameMeshDoes) {
    Dice dice{{32}};
    for (const std::uint32_t cells : {1, 3, 4, 37, 64}) {
        const Shape field(terrain(40, cells, 4, rolling_hills));
        const Shape mesh(grid(40, cells, rolling_hills));
        const SharedConvex probe = make_convex(rock(dice, 0.7));
        for (int trial = 0; trial < 100; ++trial) {
            const Offset from = exact<Length>(dice.within(22) + Real3{0, 20, 0});
            const Direction direction = exact<Ratio>((dice.within(1) - Real3{0, 1, 0}).unit());
            const auto expect_same = [&](const std::optional<ShapeHit>& a, const std::optional<ShapeHit>& b) {
                ASSERT_EQ(a.has_value(), b.has_value()) << cells << ", trial " << trial;
                if (!a) return;
                EXPECT_NEAR(real(a->distance), real(b->distance), 0.002) << cells << ", trial " << trial;
            };
            expect_same(cast_ray(field, {from, direction, 90_m}), cast_ray(mesh, {from, direction, 90_m}));
            const ConvexSweep path{*probe, {{}, from}, direction, 90_m};
            SCOPED_TRACE("after rays");
            expect_same(sweep(field, path), sweep(mesh, path));
            SCOPED_TRACE("after sweeps");
            expect_same(nearest_surface(field, from), nearest_surface(mesh, from));
        }
        for (std::uint32_t index = 0; index < field.piece_count(); ++index) {
            const auto open_sides = [&](const Shape& shape) {
                return std::ranges::count(shape.rim_of(index), std::optional<Offset>{});
            };
            ASSERT_EQ(open_sides(field), open_sides(mesh)) << index;
            for (const std::optional<Offset>& beyond : field.rim_of(index)) {
                const auto is_same = [&](const std::optional<Offset>& other) {
                    return other && largest_component(*other - *beyond) < 0.001_m;
                };
                ASSERT_TRUE(!beyond || std::ranges::any_of(mesh.rim_of(index), is_same)) << index;
            }
        }
    }
}

// Level cells, short paths and compounds each have a quicker way.
TEST(HeightFields, WithTerracesAnswerAsTheSameMeshDoesFromCloseBy) {
    const auto terraces = [](double x, double z) { return std::floor(rolling_hills(x, z)); };
    const Shape field(terrain(40, 40, 4, terraces));
    const Shape mesh(grid(40, 40, terraces));
    Dice dice{{33}};
    const SharedConvex probe = make_convex(rock(dice, 0.7));
    const Shape compound({{probe}, {make_convex(rock(dice, 0.9))}});
    int touches = 0;
    for (int trial = 0; trial < 500; ++trial) {
        Real3 place = dice.within(17);
        place.y = terraces(place.x, place.z) + dice.between(0.2, 1.5);
        const Offset from = exact<Length>(place);
        const Basis basis = basis_of(rotation_by(exact<Angle>(dice.within(3))));
        const auto depth_in = [&](const Shape& ground) {
            Length deepest;
            for (const ContactPatch& patch : collide({.a = ground, .b = compound, .basis_b = basis, .offset = from}))
                deepest = std::max(deepest, -patch.separation());
            return real(deepest);
        };
        const bool overlaps_ground = overlaps(mesh, *probe, {basis, from + Offset{{}, 0.01_m, {}}});
        if (overlaps_ground) {
            EXPECT_GT(depth_in(field), 0) << trial;
            ++touches;
        }
        if (overlaps(mesh, *probe, {basis, from})) continue;
        const ConvexSweep path{*probe, {basis, from}, exact<Ratio>((dice.within(0.5) - Real3{0, 1, 0}).unit()), 2_m};
        const std::optional<ShapeHit> expected = sweep(mesh, path);
        const std::optional<ShapeHit> found = sweep(field, path);
        ASSERT_EQ(found.has_value(), expected.has_value()) << trial;
        if (found) {
            EXPECT_NEAR(real(found->distance), real(expected->distance), 0.002) << trial;
        }
    }
    EXPECT_GT(touches, 20);
}

TEST(HeightFields, HaveHolesAndASurfaceForEachCell) {
    HeightFieldDef def = terrain(8, 4, 1, [](double, double) { return 1.0; });
    std::vector<std::uint16_t> parts(16);
    parts[1] = 7;
    parts[2 * 4 + 2] = HeightFieldDef::kHole;
    def.parts = pack_grid(parts, 4);
    def.materials = {{7, {.friction = {}, .surface = SurfaceId{1}}}};
    SceneMaker maker;
    maker.scene.settings.surfaces = {"", "ice"};
    maker.add_static(def);
    const auto crate_at = [&](double x, double z, double side, double speed) {
        return maker.add(cube(side), {.position = {x, 1 + side / 2, z}, .velocity = {speed, 0, 0}});
    };
    const EntityId on_ice = crate_at(-1.5, -3, 0.3, 1), on_soil = crate_at(-3.5, -3, 0.3, 1),
                   over_hole = crate_at(1, 1, 0.5, 0);
    const EntityId bridge = maker.add(box({3, 0.1, 0.3}), {.position = {1, 1.05, 1.7}});
    World world(maker.scene);
    run(world, 60);
    EXPECT_NEAR(motion_of(world, on_ice).velocity.x, 1, 0.01);
    EXPECT_NEAR(motion_of(world, on_soil).velocity.x, 0, 0.01);
    EXPECT_LT(motion_of(world, over_hole).position.y, -3);
    EXPECT_NEAR(motion_of(world, bridge).position.y, 1.05, 0.002);
}

TEST(HeightFields, OutsideTheLimitsAreRefused) {
    const HeightFieldDef good = terrain(8, 4, 4, rolling_hills);
    std::vector<HeightFieldDef> bad(7, good);
    bad[0].columns = 1;
    bad[1].rows = 4098;
    bad[2].size.x = 5000_m;
    bad[3].size.y = {};
    bad[4].highest_sample = 255;
    bad[5].parts = pack_grid(std::vector<std::uint16_t>(16, HeightFieldDef::kHole), 4);
    bad[6].parts = pack_grid(std::vector<std::uint16_t>(16, 256), 4);
    for (const HeightFieldDef& def : bad) EXPECT_THROW(Shape{def}, InputError) << &def - bad.data();
}

}  // namespace
}  // namespace crumple::sim::test
