// However a surface is put together, what moves over it feels one surface; and only what is touched is felt.
#include <gtest/gtest.h>

#include "sim/world/snapshot.h"
#include "tests/sim/support/tracks.h"

namespace crumple::sim::test {
namespace {

struct Slider {
    ShapeDef shape;
    double height;
    Quat rotation;
};

std::vector<Slider> sliders() {
    const CompoundDef sledge{{{box({0.1, 0.1, 1}), exact<Length>({-0.3, -0.1, 0})},
                              {box({0.1, 0.1, 1}), exact<Length>({0.3, -0.1, 0})},
                              {box({0.7, 0.1, 0.8})}}};
    return {{ball(0.11), 0.11},
            {ball(0.6), 0.6},
            {box({0.8, 0.3, 0.8}), 0.15, turned({0, 25, 0})},
            {box({0.1, 0.04, 0.1}), 0.02},
            {capsule(0.15, 0.8), 0.15, turned({0, 0, 90})},
            {cylinder(0.3, 0.9), 0.3, turned({0, 0, 90})},
            {cylinder(0.4, 0.2), 0.1},
            {sledge, 0.15}};
}

TEST(Seams, NothingFeelsThemOnALevelTrack) {
    for (const Masonry masonry : kEveryMasonry) {
        int kind = 0;
        for (const Slider& slider : sliders()) {
            for (const double speed : {1.0, 12.0, 60.0}) {
                SCOPED_TRACE(::testing::Message() << "masonry " << static_cast<int>(masonry) << ", slider " << kind
                                                  << " at " << speed << " m/s");
                SceneMaker maker;
                add_track(maker, bent_line(24, 1.37, 0), 6, masonry, 0);
                const EntityId body = maker.add(slider.shape, {.position = {0.2, slider.height, 0.9},
                                                               .rotation = slider.rotation,
                                                               .velocity = {0, 0, speed},
                                                               .restitution = 0.6});
                World world(maker.scene);
                for (int tick = 0; tick < std::min(150.0, 60 * 30 / speed); ++tick) {
                    world.step();
                    const RealMotion motion = motion_of(world, body);
                    ASSERT_NEAR(motion.position.y, slider.height, 0.002) << "tick " << tick;
                    ASSERT_LT((motion.velocity - Real3{0, 0, speed}).norm(), 0.002 * speed + 0.05) << "tick " << tick;
                }
            }
            ++kind;
        }
    }
}

TEST(Seams, ALandingKeepsItsSpeedAlongTheTrack) {
    Dice dice{{7}};
    const std::vector<Slider> all = sliders();
    for (int trial = 0; trial < 400; ++trial) {
        const Slider& slider = all[trial / 5 % all.size()];
        const Real3 velocity{0, -dice.scale(1, 20), dice.scale(2, 40)};
        SceneMaker maker;
        add_track(maker, bent_line(16, 1.37, 0), 6, kEveryMasonry[trial % 5], 0);
        const EntityId body =
            maker.add(slider.shape, {.position = {0, slider.height + dice.between(0.01, 0.15), dice.between(1, 3)},
                                     .rotation = slider.rotation,
                                     .velocity = velocity});
        World world(maker.scene);
        run(world, 15);
        const RealMotion motion = motion_of(world, body);
        EXPECT_NEAR(motion.velocity.z, velocity.z, 0.005 * velocity.norm()) << "trial " << trial;
        EXPECT_NEAR(motion.position.y, slider.height, 0.02) << "trial " << trial;
    }
}

// At each joint of a polygon, a body that does not bounce keeps the cosine of the bend of its speed.
TEST(Seams, AQuarterPipeTakesOnlyWhatItsCornersMust) {
    for (const Masonry masonry : kEveryMasonry) {
        for (const Slider& slider : {Slider{ball(0.2), 0.2}, Slider{box({0.6, 0.2, 0.6}), 0.1}}) {
            for (const double speed : {8.0, 20.0, 45.0}) {
                constexpr int kJoints = 30;
                SceneMaker maker;
                maker.set_gravity({});
                const std::vector<Real3> line = bent_line(kJoints + 1, 0.8, 90.0 / kJoints);
                add_track(maker, line, 4, masonry, 0);
                const EntityId body =
                    maker.add(slider.shape, {.position = {0, slider.height, 0.4}, .velocity = {0, 0, speed}});
                World world(maker.scene);
                for (int tick = 0; tick < 400 && motion_of(world, body).position.y < line.back().y; ++tick)
                    world.step();
                const RealMotion motion = motion_of(world, body);
                SCOPED_TRACE(::testing::Message() << "masonry " << static_cast<int>(masonry) << ", shape "
                                                  << slider.shape.index() << " at " << speed << " m/s");
                EXPECT_NEAR(motion.velocity.y / speed, std::pow(std::cos(radians(90.0 / kJoints)), kJoints), 0.04);
                EXPECT_LT(motion.position.z, line.back().z);
            }
        }
    }
}

TEST(Seams, ARealKerbStillStopsWhatSlidesIntoIt) {
    for (const Masonry masonry : kEveryMasonry) {
        for (const double step : {0.012, 0.05, 0.3}) {
            for (const double speed : {0.5, 2.0}) {
                SceneMaker maker;
                add_track(maker, {{0, 0, -4}, {0, 0, 0}}, 6, masonry, 0);
                add_track(maker, {{0, step, 0}, {0, step, 4}}, 6, masonry, 0);
                const EntityId body = maker.add(box({1, 2 * step + 0.1, 2}),
                                                {.position = {0, step + 0.05, -1.3}, .velocity = {0, 0, speed}});
                World world(maker.scene);
                run(world, 60);
                EXPECT_LT(motion_of(world, body).position.z, -0.95) << static_cast<int>(masonry) << ", " << step;
            }
        }
    }
}

TEST(NearMisses, AreMissesAtAnySpeedAndSize) {
    Dice dice{{8}};
    for (int trial = 0; trial < 480; ++trial) {
        const double radius = dice.scale(0.03, 1);
        const double speed = dice.scale(0.2, 100);
        const Quat turn = dice.rotation();
        SceneMaker maker;
        maker.set_gravity({});
        const std::vector<ShapeDef> blocks{cube(1), ball(0.5), cylinder(0.5, 1)};
        maker.add(blocks[trial / 8 % 3],
                  {.rotation = turn, .motion = trial % 2 == 0 ? Motion::kStatic : Motion::kDynamic});
        const std::vector<ShapeDef> passers{ball(radius), capsule(radius, radius), cube(2 * radius),
                                            cylinder(radius, radius)};
        const Real3 velocity = rotated(turn, {0, -speed, 0});
        // An edge meets the rim of a cylinder to within 1% of its radius.
        const double clearance = 0.005 + (trial / 8 % 3 == 2 && trial / 2 % 4 >= 2 ? 0.005 : 0);
        const double start = 0.55 + 2 * radius + speed / 60 * dice.between(0, 1);
        const EntityId passer =
            maker.add(passers[trial / 2 % 4], {.position = rotated(turn, {0.5 + clearance + radius, start, 0}),
                                               .rotation = turn,
                                               .velocity = velocity,
                                               .restitution = 0.5});
        World world(maker.scene);
        for (int tick = 0; tick < 60 * (start + 0.5) / speed + 1; ++tick) world.step();
        EXPECT_LT((motion_of(world, passer).velocity - velocity).norm(), 0.001 + 0.0001 * speed) << "trial " << trial;
    }
}

TEST(Paddles, StrikeWhatLiesInTheirWayAndNothingElse) {
    Dice dice{{9}};
    for (int trial = 0; trial < 200; ++trial) {
        const double spin = dice.scale(5, 150);
        const double radius = dice.between(0.03, 0.15);
        const bool is_in_reach = trial % 4 != 0;
        const double distance = is_in_reach ? dice.between(0.6, 1.3) : 1.51 + radius;
        const double angle = dice.between(0.35, 2.7);
        const Real3 place = Real3{std::sin(angle), 0, std::cos(angle)} * distance;
        SceneMaker maker;
        maker.set_gravity({});
        maker.add(box({0.04, 0.3, 3}), {.spin = {0, spin, 0},
                                        .motion = trial % 3 == 0 ? Motion::kDynamic : Motion::kKinematic,
                                        .mass = 5000,
                                        .friction = 0});
        const EntityId target = maker.add(ball(radius), {.position = place, .mass = 0.1});
        World world(maker.scene);
        run(world, static_cast<int>(60 * angle / spin) + 1);
        const Real3 velocity = motion_of(world, target).velocity;
        if (is_in_reach) {
            const double forward = velocity.dot(Real3{0, 1, 0}.cross(place).unit());
            EXPECT_NEAR(forward / (spin * distance), 1, 0.2) << "trial " << trial;
        } else {
            EXPECT_EQ(velocity.norm(), 0) << "trial " << trial;
        }
    }
}

TEST(FastBodies, ThatFlyTogetherCostNoPairsButStillPileUp) {
    SceneMaker maker;
    maker.set_gravity({});
    maker.add_static(box({0.05, 60, 60}), {.position = {60, 0, 0}});
    std::vector<EntityId> row;
    row.reserve(12);
    for (int index = 0; index < 12; ++index)
        row.push_back(maker.add(cube(0.5), {.position = {-0.9 * index, 0, 0}, .velocity = {300, 0, 0}}));
    World world(maker.scene);
    run(world, 3);
    EXPECT_TRUE(world.snapshot().dynamics.pairs.empty());
    World restored(world.snapshot());
    run(world, 40);
    run(restored, 40);
    EXPECT_EQ(restored.hash(), world.hash());
    for (const EntityId body : row) EXPECT_LT(motion_of(world, body).position.x, 60);
}

}  // namespace
}  // namespace crumple::sim::test
