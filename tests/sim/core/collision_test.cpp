// Shapes, mass properties, separation and queries, against closed forms and brute force.
#include <gtest/gtest.h>

#include "crumple/error.h"
#include "sim/collision/shape_query.h"
#include "tests/sim/support/scene_maker.h"

namespace crumple::sim::test {
namespace {

TEST(Hulls, ContainTheirPointsAtEverySize) {
    Dice dice{{1}};
    for (int trial = 0; trial < 200; ++trial) {
        const double size = dice.scale(0.01, 2000);
        HullDef def;
        for (int i = 0; i < 8 + trial % 60; ++i) {
            // Every other cloud is on a coarse grid, and so full of repeated, collinear and coplanar points.
            const Real3 point = dice.within(2);
            def.points.push_back(exact<Length>(
                (trial % 2 == 0 ? point : Real3{std::round(point.x), std::round(point.y), std::round(point.z)}) *
                (size / 2)));
        }
        const SharedConvex hull = make_convex(def);
        for (const HullFace& face : hull->view().faces) {
            for (const Offset& point : def.points)
                ASSERT_LT(real(face.height_of(point)), std::min(0.002, size / 500)) << "trial " << trial;
        }
    }
}

TEST(Hulls, MergeCoplanarTrianglesAndLimitTheirVertices) {
    HullDef lattice;
    const Quat rotation = turned({10, 20, 30});
    for (int i = 0; i < 125; ++i)
        lattice.points.push_back(
            exact<Length>(rotated(rotation, {1.0 * (i % 5), (i % 25 - i % 5) / 5.0, (i - i % 25) / 25.0})));
    EXPECT_EQ(make_convex(lattice)->view().faces.size(), 6);
    EXPECT_NEAR(real(volume_of(Shape(lattice))), 64, 0.01);

    Dice dice{{2}};
    const Shape round(rock(dice, 1, 5000));
    EXPECT_LE(round.core().vertices.size(), limits::kHullVertices);
    EXPECT_NEAR(real(volume_of(round)) / (4 * std::numbers::pi / 3), 0.95, 0.05);
}

TEST(Shapes, OutsideTheLimitsAreRefused) {
    const HullDef flat{{{}, {1_m, {}, {}}, {{}, {}, 1_m}, {1_m, {}, 1_m}}};
    const std::vector<ShapeDef> bad{flat,          HullDef{},  ball(0),
                                    ball(-1),      cube(5000), capsule(1, -1),
                                    CompoundDef{}, MeshDef{},  MeshDef{{{}, {}, {}}, {0, 1, 3}}};
    for (const ShapeDef& def : bad) EXPECT_THROW(Shape{def}, InputError) << def.index();
}

TEST(MassProperties, MatchClosedFormsForAnyOrientation) {
    Dice dice{{3}};
    for (const double scale : {0.02, 1.0, 15.0}) {
        const Real3 size = Real3{1, 2, 3} * scale, centre = dice.within(scale);
        const Quat rotation = dice.rotation();
        const auto half = [&](double side) {
            return ChildDef{box({size.x, size.y, size.z / 2}),
                            exact<Length>(centre + rotated(rotation, {0, 0, side * size.z / 4})), rotation};
        };
        const MassProperties mass = properties_of(Shape(CompoundDef{{half(-1), half(1)}}), 12_kg);
        EXPECT_LT((real(mass.centre) - centre).norm(), 1e-5);
        const auto inertia_about = [&](Real3 axis) {
            const Real3 principal = rotated(inverse(mass.axes), rotated(rotation, axis));
            return real(mass.inertia)
                       .dot({principal.x * principal.x, principal.y * principal.y, principal.z * principal.z}) /
                   (scale * scale);
        };
        EXPECT_NEAR(inertia_about({1, 0, 0}), 13, 0.01);
        EXPECT_NEAR(inertia_about({0, 1, 0}), 10, 0.01);
        EXPECT_NEAR(inertia_about({0, 0, 1}), 5, 0.01);
        EXPECT_NEAR(real(properties_of(Shape(ball(scale)), 5_kg).inertia.y) / (scale * scale), 2, 0.001);
    }
    EXPECT_NEAR(real(volume_of(Shape(capsule(1, 2)))), std::numbers::pi * (2 + 4.0 / 3), 1e-5);
}

double gap_along(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Real3 axis) {
    double top = -1e9, bottom = 1e9;
    for (const Offset& vertex : a.vertices) top = std::max(top, real(vertex).dot(axis));
    for (const Offset& vertex : b.vertices) bottom = std::min(bottom, real(b_in_a.apply(vertex)).dot(axis));
    return bottom - top - real(a.radius + b.radius);
}

TEST(Separation, IsTrueAndNoOtherAxisIsBetterWhereShapesOverlap) {
    Dice dice{{4}};
    int overlapping = 0;
    for (int trial = 0; trial < 1600; ++trial) {
        const double size = dice.scale(0.1, 30);
        const std::vector<ConvexDef> kinds{rock(dice, size), box(Real3{1, 2, 0.5} * size), ball(size / 2),
                                           capsule(size / 3, size)};
        const SharedConvex a = make_convex(kinds[trial % 4]), b = make_convex(kinds[trial / 4 % 4]);
        const Transform b_in_a{basis_of(dice.rotation()),
                               exact<Length>(dice.direction() * (size * dice.between(0.5, 1.6)))};
        const Axis axis = find_axis(a->view(), b->view(), b_in_a, kMaxOffset);
        // Nearest points are compared to a micrometre, which fixes the direction between them only to about its root.
        const double tolerance =
            0.002 * size + (a->view().is_hull() && b->view().is_hull() ? 0 : 0.005 * std::sqrt(size));
        ASSERT_NEAR(real(axis.distance), gap_along(a->view(), b->view(), b_in_a, real(axis.normal)), tolerance)
            << "trial " << trial;
        if (axis.distance > Length{}) continue;
        ++overlapping;
        for (int guess = 0; guess < 100; ++guess) {
            const Real3 other = (real(axis.normal) + dice.within(dice.scale(0.01, 3))).unit();
            ASSERT_LT(gap_along(a->view(), b->view(), b_in_a, other), real(axis.distance) + 0.0012 + 0.002 * size)
                << "trial " << trial;
        }
    }
    EXPECT_GT(overlapping, 300);
}

template <class Answer>
Answer ask(World& world, const Command& query) {
    return only<Answer>(run(world, 1, {query})).at(0);
}

TEST(Queries, RaysMeetEveryKindOfShapeFromAnyDistance) {
    Dice dice{{5}};
    // Each has its top at a height of 1.
    const std::vector<ShapeDef> shapes{ball(1), cube(2), capsule(0.5, 1), box({4000, 2, 4000}),
                                       grid(50, 10, [](double, double) { return 1.0; })};
    for (const ShapeDef& shape : shapes) {
        for (const double distance : {0.01, 30.0, 100'000.0}) {
            SceneMaker maker;
            const Real3 position = dice.within(20'000);
            const Quat rotation = dice.rotation();
            const EntityId target = maker.add_static(shape, {.position = position, .rotation = rotation});
            World world(maker.scene);
            const Real3 up = rotated(rotation, {0, 1, 0});
            const auto at = [&](double height) { return exact<Coordinate>(position + up * height); };
            const auto hit = ask<RaycastEvent>(world, {Raycast{at(1 + distance), at(-5)}});
            const double tolerance = 1e-4 + 2e-8 * distance;
            ASSERT_EQ(hit.hit, target) << shape.index() << " from " << distance;
            EXPECT_NEAR(real(hit.distance), distance, tolerance);
            EXPECT_LT((real(hit.point) - position - up).norm(), tolerance);
            EXPECT_GT(real(hit.normal).dot(up), 0.9999);
            EXPECT_EQ(ask<RaycastEvent>(world, {Raycast{at(1 + distance), at(1.005)}}).hit, EntityId::kNone);

            for (const ConvexDef& moving : {ConvexDef{ball(0.25)}, ConvexDef{cube(0.5)}}) {
                const auto swept = ask<SweepEvent>(world, {Sweep{moving, {at(1.25 + distance), rotation}, at(-5)}});
                ASSERT_EQ(swept.hit, target) << shape.index() << " from " << distance;
                EXPECT_NEAR(real(swept.distance), distance, tolerance);
                EXPECT_NEAR((real(swept.point) - position).dot(up), 1, 0.002);
            }
        }
    }
}

TEST(Queries, NoRaySlipsBetweenTriangles) {
    const Shape mesh(grid(8, 8, [](double x, double z) { return 0.3 * std::sin(x) * std::cos(z); }));
    for (int x = -12; x <= 12; ++x) {
        for (int z = -12; z <= 12; ++z)
            ASSERT_TRUE(cast_ray(mesh, {exact<Length>({x / 4.0, 5, z / 4.0}), -kAxisY, 10_m})) << x << ", " << z;
    }
}

TEST(Queries, TakeTheNearestAndObeyMasksAndSkipSensors) {
    SceneMaker maker;
    const EntityId far = maker.add_static(cube(1), {.position = {9, 0, 0}});
    const EntityId near = maker.add_static(cube(1), {.position = {6, 0, 0}});
    maker.traits(near).filter.layers = 2;
    maker.traits(maker.add_static(cube(1), {.position = {3, 0, 0}})).sensor = true;
    World world(maker.scene);
    const WorldPoint end = exact<Coordinate>({20, 0, 0});
    EXPECT_EQ(ask<RaycastEvent>(world, {Raycast{{}, end}}).hit, near);
    EXPECT_EQ(ask<RaycastEvent>(world, {Raycast{{}, end, 1}}).hit, far);
    EXPECT_EQ(ask<OverlapEvent>(world, {Overlap{ball(8.6)}}).hits, (std::vector{far, near}));
    EXPECT_EQ(ask<OverlapEvent>(world, {Overlap{ball(8.4)}}).hits, std::vector{near});
    EXPECT_TRUE(ask<OverlapEvent>(world, {Overlap{ball(0.6), {exact<Coordinate>({6, 1, 1})}}}).hits.empty());
}

}  // namespace
}  // namespace crumple::sim::test
