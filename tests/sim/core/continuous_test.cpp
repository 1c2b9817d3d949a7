// Fast bodies, seams and piles.
#include <gtest/gtest.h>

#include "tests/sim/support/scene_maker.h"

namespace crumple::sim::test {
namespace {

TEST(FastBodies, NothingPassesThroughAThinWall) {
    Dice dice{{3}};
    for (int trial = 0; trial < 600; ++trial) {
        SceneMaker maker;
        const double size = dice.scale(0.025, 0.5);
        const std::vector<ShapeDef> shots{ball(size / 2), cube(size), capsule(size / 3, size), rock(dice, size, 20)};
        if (trial % 3 == 0) {
            maker.add_static(flat_grid(400, 40), {.rotation = turned({0, 0, 90})});
        } else {
            const Motion motion = trial % 3 == 1 ? Motion::kStatic : Motion::kKinematic;
            maker.add(box({dice.scale(0.002, 0.1), 60, 60}), {.motion = motion});
        }
        const Real3 heading = Real3{1, dice.between(-1, 1), dice.between(-1, 1)}.unit();
        const EntityId shot = maker.add(shots[trial / 3 % 4], {.position = heading * -dice.between(2, 15),
                                                               .rotation = dice.rotation(),
                                                               .velocity = heading * dice.between(30, 400),
                                                               .spin = dice.within(30),
                                                               .restitution = trial % 5 == 0 ? 0.5 : 0});
        World world(maker.scene);
        for (int tick = 0; tick < 40; ++tick) {
            world.step();
            const Real3 position = motion_of(world, shot).position;
            if (std::max(std::abs(position.y), std::abs(position.z)) > 24) break;
            ASSERT_LT(position.x, 0) << "trial " << trial << ", tick " << tick;
        }
    }
}

TEST(FastBodies, ABallHitsAThinPlateThatIsFreeToMove) {
    for (const double plate_mass : {0.5, 10.0, 1000.0}) {
        SceneMaker maker;
        maker.set_gravity({});
        const EntityId plate = maker.add(box({0.01, 2, 2}), {.mass = plate_mass});
        const EntityId shot = maker.add(ball(0.02), {.position = {-10, 0, 0}, .velocity = {400, 0, 0}, .mass = 0.1});
        World world(maker.scene);
        run(world, 10);
        EXPECT_LT(motion_of(world, shot).position.x, motion_of(world, plate).position.x);
        EXPECT_NEAR(motion_of(world, plate).velocity.x * (plate_mass + 0.1), 40, 0.4);
    }
}

TEST(FastBodies, SmallBoxesMeetHeadOn) {
    Dice dice{{4}};
    for (int trial = 0; trial < 300; ++trial) {
        SceneMaker maker;
        maker.set_gravity({});
        const double side = dice.scale(0.02, 0.5);
        const bool is_square_on = trial < 100;
        const auto rotation = [&] { return is_square_on ? Quat{} : dice.rotation(); };
        const EntityId a = maker.add(
            cube(side), {.position = {-dice.between(1, 5), 0, 0}, .rotation = rotation(), .velocity = {60, 0, 0}});
        const EntityId b =
            maker.add(cube(side), {.position = {2, 0, 0}, .rotation = rotation(), .velocity = {-60, 0, 0}});
        World world(maker.scene);
        Real3 gap = motion_of(world, b).position - motion_of(world, a).position;
        for (int tick = 0; tick < 20; ++tick) {
            world.step();
            // They may glance off and go round each other, but their centres can never come within a body's width.
            const Real3 next = motion_of(world, b).position - motion_of(world, a).position;
            const double along =
                std::clamp(-gap.dot(next - gap) / std::max((next - gap).dot(next - gap), 1e-12), 0.0, 1.0);
            ASSERT_GT((gap + (next - gap) * along).norm(), 0.49 * side) << "trial " << trial << ", tick " << tick;
            gap = next;
        }
        EXPECT_LT(motion_of(world, a).velocity.x, 40) << "trial " << trial;
        if (is_square_on) {
            EXPECT_GT(gap.x, 0.9 * side) << "trial " << trial;
            EXPECT_LT(motion_of(world, a).velocity.norm(), 1.2) << "trial " << trial;
        }
    }
}

TEST(FastBodies, WhatIsStruckIsNotDrivenThroughAWall) {
    for (const double gap : {0.1, 0.5, 1.5}) {
        SceneMaker maker;
        maker.set_gravity({});
        maker.add_static(box({0.02, 20, 20}));
        const EntityId target = maker.add(ball(0.05), {.position = {-gap, 0, 0}, .mass = 1});
        const EntityId shot =
            maker.add(ball(0.05), {.position = {-gap - 0.5, 0, 0}, .velocity = {300, 0, 0}, .mass = 1});
        World world(maker.scene);
        run(world, 30);
        EXPECT_LT(motion_of(world, target).position.x, 0) << gap;
        EXPECT_LT(motion_of(world, shot).position.x, motion_of(world, target).position.x) << gap;
    }
}

TEST(FastBodies, ANearMissIsAMiss) {
    for (const double clearance : {0.005, 0.05, 0.5}) {
        for (const ShapeDef& shape : {ShapeDef{ball(0.1)}, ShapeDef{cube(0.2)}}) {
            SceneMaker maker;
            maker.set_gravity({});
            maker.add_static(cube(1));
            const EntityId shot = maker.add(shape, {.position = {-9, 0.6 + clearance, 0}, .velocity = {400, 0, 0}});
            World world(maker.scene);
            run(world, 5);
            EXPECT_LT((motion_of(world, shot).velocity - Real3{400, 0, 0}).norm(), 1e-3) << clearance;
        }
    }
}

void expect_smooth_slide(SceneMaker maker, const ShapeDef& shape, double height, double speed, double heading) {
    const Real3 velocity = Real3{std::cos(radians(heading)), 0, std::sin(radians(heading))} * speed;
    const EntityId slider = maker.add(shape, {.position = {-18, height, -17.3},
                                              .rotation = turned({0, heading * 2, 0}),
                                              .velocity = velocity,
                                              .friction = 0});
    World world(maker.scene);
    for (int tick = 0; tick < std::min(300.0, 60 * 34 / speed); ++tick) {
        world.step();
        const RealMotion motion = motion_of(world, slider);
        ASSERT_NEAR(motion.position.y, height, 0.002)
            << "shape " << shape.index() << " at " << speed << " m/s, heading " << heading << ", tick " << tick;
        ASSERT_LT((motion.velocity - velocity).norm(), 0.002 * speed + 0.05)
            << "shape " << shape.index() << " at " << speed << " m/s, heading " << heading << ", tick " << tick;
    }
}

TEST(Seams, NothingHopsOrSlowsOnAFlatMesh) {
    for (const std::uint32_t cells : {4, 40, 130}) {
        SceneMaker maker;
        maker.add_static(flat_grid(40, cells));
        for (const double speed : {0.5, 5.0, 30.0, 120.0}) {
            for (const double heading : {0.0, 33.0, 45.0}) {
                expect_smooth_slide(maker, cube(1), 0.5, speed, heading);
                expect_smooth_slide(maker, box({0.1, 0.05, 0.2}), 0.025, speed, heading);
                expect_smooth_slide(maker, ball(0.3), 0.3, speed, heading);
            }
        }
    }
}

TEST(Seams, ABoxDoesNotCatchOnSeparateTiles) {
    for (const ShapeDef& tile :
         {ShapeDef{CompoundDef{{{box({4, 1, 4}), exact<Length>({0, -0.5, 0})}}}}, ShapeDef{flat_grid(4, 1)}}) {
        SCOPED_TRACE(tile.index());
        SceneMaker maker;
        for (int i = 0; i < 100; ++i)
            maker.add_static(tile, {.position = {4.0 * (i % 10) - 18, 0, 4.0 * (i - i % 10) / 10 - 18}});
        for (const double speed : {0.5, 5.0, 30.0, 120.0}) {
            for (const double heading : {0.0, 33.0}) expect_smooth_slide(maker, cube(1), 0.5, speed, heading);
        }
    }
}

TEST(Piles, MixedShapesComeToRestInABumpyBowl) {
    for (const std::uint64_t seed : {1, 2, 3}) {
        Dice dice{{seed}};
        SceneMaker maker;
        const auto height = [](double x, double z) {
            return 0.06 * (x * x + z * z) + 0.1 * std::sin(3 * x) * std::sin(2 * z);
        };
        maker.add_static(grid(30, 40, height));
        std::vector<EntityId> bodies;
        for (int i = 0; i < 80; ++i) {
            const double size = dice.between(0.15, 0.5);
            const CompoundDef tee{{{box({2 * size, size / 2, size / 2})},
                                   {box({size / 2, size, size / 2}), exact<Length>({0, 0.75 * size, 0})}}};
            const std::vector<ShapeDef> shapes{box({size, 2 * size, 1.5 * size}), rock(dice, size, 16), tee,
                                               rock(dice, size, 8)};
            bodies.push_back(
                maker.add(shapes[i % 4], {.position = {1.3 * (i % 4) - 2, 2 + 0.33 * i, 1.3 * (i / 4 % 4) - 2},
                                          .rotation = dice.rotation(),
                                          .spin = dice.within(5)}));
        }
        World world(maker.scene);
        run(world, 900);
        EXPECT_EQ(world.statistics().awake_bodies, 0) << "seed " << seed;
        for (const EntityId body : bodies) {
            const Real3 position = motion_of(world, body).position;
            EXPECT_GT(position.y, height(position.x, position.z) - 0.25) << "seed " << seed;
        }
    }
}

TEST(Piles, CapsulesLieStillAcrossEachOther) {
    SceneMaker maker;
    maker.add_ground();
    std::vector<std::pair<EntityId, Real3>> logs;
    for (int layer = 0; layer < 4; ++layer) {
        for (const double side : {-0.7, 0.7}) {
            const Real3 position =
                layer % 2 == 0 ? Real3{side, 0.2 + 0.4 * layer, 0} : Real3{0, 0.2 + 0.4 * layer, side};
            logs.emplace_back(
                maker.add(capsule(0.2, 2), {.position = position,
                                            .rotation = turned(layer % 2 == 0 ? Real3{90, 0, 0} : Real3{0, 0, 90})}),
                position);
        }
    }
    World world(maker.scene);
    run(world, 180);
    EXPECT_EQ(world.statistics().awake_bodies, 0);
    for (const auto& [log, position] : logs) EXPECT_LT((motion_of(world, log).position - position).norm(), 0.01);
}

}  // namespace
}  // namespace crumple::sim::test
