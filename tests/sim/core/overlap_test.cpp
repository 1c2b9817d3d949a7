// Bodies that start inside each other ease apart, and get no speed from it.
#include <gtest/gtest.h>

#include "sim/collision/collide.h"
#include "sim/core/world_core.h"
#include "sim/world/snapshot.h"
#include "tests/sim/support/tracks.h"

namespace crumple::sim::test {
namespace {

double deepest_overlap(const World& world) {
    double deepest = 0;
    for (const auto& [first, first_record] : world.structure().bodies()) {
        for (const auto& [second, second_record] : world.structure().bodies()) {
            const Body& a = world.core().dynamics().body(first);
            const Body& b = world.core().dynamics().body(second);
            if (first >= second || (!a.is_dynamic() && !b.is_dynamic())) continue;
            for (const ContactPatch& patch :
                 collide({*a.shape, *b.shape, a.basis, b.basis, offset_between(a.origin, b.origin)}))
                deepest = std::max(deepest, -real(patch.separation()));
        }
    }
    return deepest;
}

CompoundDef table_of_boxes() {
    CompoundDef table{{{box({1.2, 0.1, 0.8}), exact<Length>({0, 0.35, 0})}}};
    for (const double x : {-0.5, 0.5}) {
        for (const double z : {-0.3, 0.3})
            table.children.push_back({box({0.12, 0.7, 0.12}), exact<Length>({x, -0.05, z})});
    }
    return table;
}

TEST(Overlaps, ACrowdAtOnePointPartsAndKeepsNoSpeed) {
    for (const ShapeDef& shape : {ShapeDef{cube(0.8)}, ShapeDef{ball(0.4)}, ShapeDef{cylinder(0.4, 0.8)}}) {
        for (const int count : {2, 8, 30}) {
            for (const bool is_on_ground : {false, true}) {
                SCOPED_TRACE(::testing::Message() << count << " of shape " << shape.index() << ", " << is_on_ground);
                SceneMaker maker;
                is_on_ground ? static_cast<void>(maker.add_ground()) : maker.set_gravity({});
                std::vector<EntityId> crowd;
                for (int index = 0; index < count; ++index)
                    crowd.push_back(maker.add(shape, {.position = {0, 0.4, 0}}));
                World world(maker.scene);
                double fastest = 0;
                for (int tick = 0; tick < 360; ++tick) {
                    checked_step(world, {});
                    for (const EntityId body : crowd)
                        fastest = std::max(fastest, motion_of(world, body).velocity.norm());
                }
                // The last centimetre is the solver's, and on the ground that can rock a body.
                EXPECT_LT(fastest, is_on_ground ? 1.2 : 0.5);
                EXPECT_LT(deepest_overlap(world), 0.005);
            }
        }
    }
}

TEST(Overlaps, CompoundsComeFreeOfEachOtherAndOfTheLevel) {
    Dice dice{{11}};
    for (int trial = 0; trial < 60; ++trial) {
        SceneMaker maker;
        maker.set_gravity({});
        const std::vector<ShapeDef> others{table_of_boxes(), table_of_boxes(), box({0.05, 6, 6}), flat_grid(12, 12)};
        maker.add(others[trial % 4],
                  {.rotation = dice.rotation(), .motion = trial % 4 == 0 ? Motion::kDynamic : Motion::kStatic});
        const EntityId body = maker.add(table_of_boxes(), {.position = dice.within(0.2), .rotation = dice.rotation()});
        World world(maker.scene);
        run(world, 5);
        World restored(world.snapshot());
        run(world, 175);
        run(restored, 175);
        EXPECT_EQ(restored.hash(), world.hash()) << "trial " << trial;
        EXPECT_LT(deepest_overlap(world), 0.005) << "trial " << trial;
        EXPECT_LT(motion_of(world, body).velocity.norm(), 0.3) << "trial " << trial;
    }
}

TEST(Overlaps, ABodyThatIsSunkInTheGroundRisesWithoutAHop) {
    for (const ShapeDef& ground :
         {ShapeDef{CompoundDef{{{box({40, 2, 40}), exact<Length>({0, -1, 0})}}}}, ShapeDef{flat_grid(10, 40)}}) {
        for (const double depth : {0.01, 0.1, 0.45}) {
            SceneMaker maker;
            maker.add_static(ground);
            const EntityId body = maker.add(cube(1), {.position = {0.1, 0.5 - depth, 0.07}});
            World world(maker.scene);
            for (int tick = 0; tick < 90; ++tick) {
                checked_step(world, {});
                ASSERT_LT(motion_of(world, body).position.y, 0.503) << depth;
            }
            EXPECT_LT((motion_of(world, body).position - Real3{0.1, 0.5, 0.07}).norm(), 0.003) << depth;
            EXPECT_TRUE(motion_of(world, body).asleep);
        }
    }
}

TEST(Overlaps, WhatIsSunkInAMeshComesOutOnTheSideOfItsCentre) {
    Dice dice{{5}};
    for (int trial = 0; trial < 40; ++trial) {
        SceneMaker maker;
        maker.add_static(grid(6, trial % 2 == 0 ? 2 : 24, [](double x, double z) { return 0.02 * std::sin(x) * z; }));
        // More of this spike is below its centre than above.
        HullDef spike{{exact<Length>({0, -0.45, 0})}};
        for (const double angle : {0.0, 2.1, 4.2})
            spike.points.push_back(exact<Length>({0.2 * std::cos(angle), 0.15, 0.2 * std::sin(angle)}));
        const EntityId body =
            maker.add(spike, {.position = {dice.between(-1, 1), dice.between(0.03, 0.1), dice.between(-1, 1)},
                              .velocity = {0, -dice.between(0, 20), 0},
                              .spin = dice.within(10)});
        World world(maker.scene);
        run(world, 90);
        EXPECT_GT(motion_of(world, body).position.y, 0) << trial;
        EXPECT_LT(motion_of(world, body).velocity.norm(), 5) << trial;
    }
}

}  // namespace
}  // namespace crumple::sim::test
