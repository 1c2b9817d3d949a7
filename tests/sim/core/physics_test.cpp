// The simulation against closed-form physics, over ranges of size, speed and angle.
#include <gtest/gtest.h>

#include "tests/sim/support/scene_maker.h"

namespace crumple::sim::test {
namespace {

constexpr double kGravity = 9.81;

TEST(Flight, FollowsTheParabolaAtAnyTickRate) {
    Dice dice{{1}};
    for (const int rate : {10, 30, 60, 144, 1000}) {
        for (int trial = 0; trial < 6; ++trial) {
            SceneMaker maker;
            maker.scene.settings.tick_rate = rate;
            const Real3 launch = dice.direction() * dice.scale(0.1, 400);
            const EntityId thrown = maker.add(cube(dice.scale(0.02, 50)), {.velocity = launch});
            World world(maker.scene);
            for (int tick = 1; tick <= 2 * rate; ++tick) {
                checked_step(world);
                const double t = static_cast<double>(tick) / rate;
                const Real3 velocity = launch + Real3{0, -kGravity * t, 0};
                const Real3 position = launch * t + Real3{0, -kGravity * t * t / 2, 0};
                const RealMotion motion = motion_of(world, thrown);
                ASSERT_LT((motion.velocity - velocity).norm(), 2e-4 * kGravity * t) << rate << " Hz, tick " << tick;
                ASSERT_LT((motion.position - position).norm(), 1e-4 * (1 + position.norm()))
                    << rate << " Hz, tick " << tick;
            }
        }
    }
}

TEST(Flight, DampingDecaysExponentially) {
    for (const double damping : {0.05, 0.5, 2.0}) {
        SceneMaker maker;
        maker.set_gravity({});
        const EntityId body = maker.add(ball(0.5), {.velocity = {30, 0, 0}, .spin = {0, 20, 0}});
        maker.traits(body).linear_damping = exact<Tuning>(damping);
        maker.traits(body).angular_damping = exact<Tuning>(damping / 2);
        World world(maker.scene);
        run(world, 120);
        EXPECT_NEAR(motion_of(world, body).velocity.x / (30 * std::exp(-2 * damping)), 1, 0.002);
        EXPECT_NEAR(motion_of(world, body).spin.y / (20 * std::exp(-damping)), 1, 0.002);
    }
}

TEST(Sliding, StopsAfterTheClosedFormDistanceInEveryDirection) {
    for (const double size : {0.04, 0.5, 20.0}) {
        for (const double friction : {0.1, 0.5, 1.0}) {
            for (const auto& [speed, heading] : {std::pair{3.0, 0.0}, {8.0, 45.0}, {40.0, 200.0}}) {
                SceneMaker maker;
                maker.add_ground(friction);
                const Real3 along{std::cos(radians(heading)), 0, std::sin(radians(heading))};
                const Real3 start{0, size / 4, 0};
                const EntityId block = maker.add(box({size, size / 2, size}),
                                                 {.position = start, .velocity = along * speed, .friction = friction});
                World world(maker.scene);
                run(world, static_cast<int>(60 * speed / (friction * kGravity)) + 30);
                const double distance = speed * speed / (2 * friction * kGravity);
                EXPECT_LT((motion_of(world, block).position - start - along * distance).norm(), 0.02 * distance)
                    << "size " << size << ", friction " << friction << ", speed " << speed;
            }
        }
    }
}

TEST(Sliding, APairUsesTheGeometricMeanOfItsFrictions) {
    SceneMaker maker;
    maker.add_ground(0.9);
    const EntityId block = maker.add(cube(1), {.position = {0, 0.5, 0}, .velocity = {10, 0, 0}, .friction = 0.1});
    World world(maker.scene);
    run(world, 60);
    EXPECT_NEAR(10 - motion_of(world, block).velocity.x, 0.3 * kGravity, 0.02);
}

// A slope that falls towards -X, turned about Y by `heading`, with something resting on it.
struct Slope {
    SceneMaker maker;
    EntityId body;
    Real3 start, downhill;

    Slope(double degrees, double heading, const ShapeDef& shape, double height, double friction) {
        const Quat tilt = normalised(turned({0, heading, 0}) * turned({0, 0, degrees}));
        maker.scene.settings.sleep = false;
        maker.add_static(box({400, 2, 400}),
                         {.position = rotated(tilt, {0, -1, 0}), .rotation = tilt, .friction = friction});
        start = rotated(tilt, {0, height, 0});
        downhill = rotated(tilt, {-1, 0, 0});
        body = maker.add(shape, {.position = start, .rotation = tilt, .friction = friction});
    }
};

TEST(Sliding, AcceleratesDownASlopeThatIsTooSteep) {
    for (const double size : {0.05, 1.0, 10.0}) {
        for (const auto& [degrees, friction] : {std::pair{10.0, 0.0}, {20.0, 0.2}, {35.0, 0.5}, {60.0, 0.9}}) {
            const Slope slope(degrees, degrees * 3, box({size, size / 2, size}), size / 4, friction);
            World world(slope.maker.scene);
            run(world, 120);
            const double acceleration = kGravity * (std::sin(radians(degrees)) - friction * std::cos(radians(degrees)));
            const RealMotion motion = motion_of(world, slope.body);
            EXPECT_LT((motion.velocity - slope.downhill * (2 * acceleration)).norm(), 0.02 * 2 * acceleration)
                << size << " m at " << degrees;
            EXPECT_NEAR((motion.position - slope.start).dot(slope.downhill), 2 * acceleration, 0.02 * 2 * acceleration);
        }
    }
}

TEST(Sticking, ABlockBelowTheFrictionAngleDoesNotCreep) {
    for (const double size : {0.02, 0.3, 1.0, 30.0}) {
        for (const auto& [degrees, friction] : {std::pair{5.0, 0.1}, {20.0, 0.6}, {30.0, 0.6}, {44.0, 1.0}}) {
            const Slope slope(degrees, degrees * 7, box({size, size / 2, size}), size / 4, friction);
            World world(slope.maker.scene);
            run(world, 30 * 60);
            EXPECT_LT((motion_of(world, slope.body).position - slope.start).norm(), 0.002)
                << size << " m at " << degrees;
        }
    }
}

TEST(Rolling, ASlidingSphereEndsAtFiveSeventhsOfItsSpeed) {
    for (const double radius : {0.01, 0.25, 3.0, 20.0}) {
        for (const double speed : {1.0, 10.0}) {
            SceneMaker maker;
            maker.add_ground();
            const Real3 along = Real3{3, 0, 4}.unit();
            const EntityId sphere = maker.add(ball(radius), {.position = {0, radius, 0}, .velocity = along * speed});
            World world(maker.scene);
            run(world, 300);
            const RealMotion motion = motion_of(world, sphere);
            EXPECT_NEAR(motion.velocity.dot(along) / speed, 5.0 / 7, 0.005) << radius << " m at " << speed;
            EXPECT_NEAR(motion.spin.norm() * radius / speed, 5.0 / 7, 0.005) << radius << " m at " << speed;
        }
    }
}

TEST(Rolling, SpheresAndCapsulesAccelerateByTheirInertia) {
    for (const double radius : {0.05, 0.5, 5.0}) {
        for (const double degrees : {5.0, 20.0, 40.0}) {
            const CompoundDef lying{{{capsule(radius, 4 * radius), {}, turned({90, 0, 0})}}};
            // Of a cylinder of four radii and two half spheres, about their axis, over m r^2.
            const double capsule_inertia = (4 * 0.5 + 4.0 / 3 * 0.4) / (4 + 4.0 / 3);
            for (const auto& [shape, inertia] :
                 {std::pair<ShapeDef, double>{ball(radius), 0.4}, {lying, capsule_inertia}}) {
                const Slope slope(degrees, 30, shape, radius, 0.8);
                World world(slope.maker.scene);
                run(world, 120);
                const double speed = 2 * kGravity * std::sin(radians(degrees)) / (1 + inertia);
                EXPECT_NEAR(motion_of(world, slope.body).velocity.dot(slope.downhill) / speed, 1, 0.02)
                    << radius << " m at " << degrees;
            }
        }
    }
}

double rebound_height(const ShapeDef& shape, double rest_height, double drop, double restitution) {
    SceneMaker maker;
    maker.add_ground();
    const EntityId body = maker.add(shape, {.position = {0, rest_height + drop, 0}, .restitution = restitution});
    World world(maker.scene);
    while (motion_of(world, body).velocity.y <= 0 && world.tick() < 600) checked_step(world);
    double highest = 0;
    for (; motion_of(world, body).velocity.y > -0.2 && world.tick() < 1200; checked_step(world)) {
        highest = std::max(highest, motion_of(world, body).position.y - rest_height);
    }
    return highest;
}

TEST(Bouncing, ReachesTheSquareOfTheRestitution) {
    for (const double size : {0.02, 0.5, 10.0}) {
        for (const double drop : {0.5, 2.0, 7.3, 60.0}) {
            for (const double restitution : {0.3, 0.6, 0.9, 1.0}) {
                const double expected = drop * restitution * restitution;
                EXPECT_NEAR(rebound_height(ball(size / 2), size / 2, drop, restitution) / expected, 1, 0.05)
                    << "ball " << size << " from " << drop << ", e " << restitution;
                EXPECT_NEAR(rebound_height(cube(size), size / 2, drop, restitution) / expected, 1, 0.05)
                    << "cube " << size << " from " << drop << ", e " << restitution;
            }
        }
    }
}

TEST(Bouncing, WithoutRestitutionAFallEndsWhereItLands) {
    for (const double size : {0.05, 1.0, 12.0}) {
        for (const double drop : {0.1, 3.0, 50.0}) {
            SceneMaker maker;
            maker.add_ground();
            const EntityId block = maker.add(cube(size), {.position = {0, size / 2 + drop, 0}});
            World world(maker.scene);
            run(world, 300);
            EXPECT_TRUE(motion_of(world, block).asleep);
            EXPECT_LT((motion_of(world, block).position - Real3{0, size / 2, 0}).norm(), 0.01)
                << size << " m from " << drop;
        }
    }
}

TEST(Collisions, KeepMomentumAtAnyMassAndRatio) {
    Dice dice{{2}};
    for (const double light : {0.001, 1.0, 1e3, 1e6}) {
        for (const double ratio : {1.0, 10.0, 1000.0}) {
            for (int trial = 0; trial < 8; ++trial) {
                SceneMaker maker;
                maker.set_gravity({});
                const double size = dice.scale(0.05, 10);
                const double mass_a = trial % 2 == 0 ? light : light * ratio,
                             mass_b = trial % 2 == 0 ? light * ratio : light;
                const ShapeDef shape = trial < 4 ? ShapeDef{cube(size)} : ShapeDef{ball(size / 2)};
                const Real3 velocity{dice.scale(2, 100), 0, 0};
                const EntityId a = maker.add(shape, {.position = {-2 * size, 0, 0},
                                                     .rotation = dice.rotation(),
                                                     .velocity = velocity,
                                                     .mass = mass_a,
                                                     .restitution = dice.between(0, 1)});
                const EntityId b =
                    maker.add(shape, {.position = dice.within(size / 4), .rotation = dice.rotation(), .mass = mass_b});
                World world(maker.scene);
                EXPECT_FALSE(only<ContactEvent>(run(world, static_cast<int>(120 * size / velocity.x) + 120)).empty());
                const Real3 momentum = motion_of(world, a).velocity * mass_a + motion_of(world, b).velocity * mass_b;
                EXPECT_LT((momentum - velocity * mass_a).norm(), 0.005 * velocity.x * mass_a)
                    << mass_a << " kg into " << mass_b;
            }
        }
    }
}

TEST(Collisions, HeadOnSpeedsFollowTheRestitution) {
    for (const double restitution : {0.0, 0.5, 1.0}) {
        for (const double mass : {1.0, 7.0, 1000.0}) {
            for (const double speed : {1.0, 20.0, 200.0}) {
                for (const ShapeDef& shape : {ShapeDef{ball(0.5)}, ShapeDef{cube(1)}}) {
                    SceneMaker maker;
                    maker.set_gravity({});
                    const EntityId a = maker.add(shape, {.position = {-1.7, 0, 0},
                                                         .velocity = {speed, 0, 0},
                                                         .mass = mass,
                                                         .restitution = restitution});
                    const EntityId b = maker.add(shape, {.mass = 1});
                    World world(maker.scene);
                    run(world, 90);
                    const double expected = (1 + restitution) * mass * speed / (mass + 1);
                    const Real3 struck = motion_of(world, b).velocity, striker = motion_of(world, a).velocity;
                    EXPECT_LT((struck - Real3{expected, 0, 0}).norm(), 0.02 * speed)
                        << "shape " << shape.index() << ", e " << restitution << ", " << mass << " kg at " << speed;
                    EXPECT_NEAR(striker.x, speed - expected / mass, 0.02 * speed);
                }
            }
        }
    }
}

TEST(Stacks, TowersStandAndSleep) {
    for (const double side : {0.1, 0.35, 1.0, 4.0, 12.0}) {
        for (const int count : {3, 10, 15}) {
            SceneMaker maker;
            maker.add_ground();
            EntityId top{};
            for (int level = 0; level < count; ++level)
                top = maker.add(cube(side), {.position = {0, (level + 0.5) * side, 0}});
            World world(maker.scene);
            run(world, 600);
            const RealMotion motion = motion_of(world, top);
            EXPECT_LT((motion.position - Real3{0, (count - 0.5) * side, 0}).norm(), 0.03)
                << count << " of " << side << " m: " << motion.position;
            EXPECT_TRUE(motion.asleep) << count << " of " << side << " m";
        }
    }
}

TEST(Stacks, AHeavyBoxDoesNotSinkIntoALightOne) {
    for (const double side : {0.1, 1.0, 10.0}) {
        for (const double ratio : {10.0, 100.0, 1e3, 1e5}) {
            for (const double drop : {0.0, side}) {
                SceneMaker maker;
                maker.scene.settings.sleep = false;
                maker.add_ground();
                maker.add(cube(side), {.position = {0, side / 2, 0}, .mass = 1});
                const EntityId heavy = maker.add(cube(side), {.position = {0, 1.5 * side + drop, 0}, .mass = ratio});
                World world(maker.scene);
                double lowest = 2 * side;
                for (int tick = 0; tick < 300; ++tick) {
                    checked_step(world);
                    lowest = std::min(lowest, motion_of(world, heavy).position.y);
                }
                EXPECT_LT((motion_of(world, heavy).position - Real3{0, 1.5 * side, 0}).norm(), 0.005 + 0.005 * drop)
                    << side << " m, " << ratio << ":1 from " << drop;
                EXPECT_GT(lowest, 1.5 * side - 0.02 - drop * 0.05) << side << " m, " << ratio << ":1 from " << drop;
            }
        }
    }
}

TEST(Stacks, ATruckRestsOnABrickAndTheBrickStaysWhenItGoes) {
    SceneMaker maker;
    maker.add_ground();
    std::vector<EntityId> bricks;
    for (const Real3 corner : {Real3{1, 0.03, 3}, {-1, 0.03, 3}, {0, 0.03, -3}})
        bricks.push_back(maker.add(box({0.2, 0.06, 0.1}), {.position = corner, .mass = 0.01}));
    const EntityId truck = maker.add(box({2.5, 2, 8}), {.position = {0, 1.2, 0}, .mass = 20'000});
    World world(maker.scene);
    run(world, 180);
    EXPECT_NEAR(motion_of(world, truck).position.y, 1.06, 0.005);
    EXPECT_TRUE(motion_of(world, truck).asleep);
    run(world, 5, {{Remove{truck}}});
    for (const EntityId brick : bricks) EXPECT_NEAR(motion_of(world, brick).position.y, 0.03, 0.003);
}

double spin_energy(const RealMotion& motion, Real3 size) {
    const Real3 w = rotated(inverse(motion.rotation), motion.spin);
    return w.x * w.x * (size.y * size.y + size.z * size.z) + w.y * w.y * (size.x * size.x + size.z * size.z) +
           w.z * w.z * (size.x * size.x + size.y * size.y);
}

TEST(Spinning, AboutAStableAxisKeepsItsRateForAMinute) {
    for (const double scale : {0.02, 1.0, 15.0}) {
        for (const double rate : {0.2, 5.0, 14.0}) {
            for (const Real3 axis : {Real3{1, 0.001, 0}, Real3{0, 0.001, 1}}) {
                SceneMaker maker;
                maker.set_gravity({});
                const Quat rotation = turned({20, 50, 70});
                const Real3 spin = rotated(rotation, axis * rate);
                const EntityId body = maker.add(box(Real3{1, 2, 3} * scale), {.rotation = rotation, .spin = spin});
                World world(maker.scene);
                run(world, 3600);
                EXPECT_LT((motion_of(world, body).spin - spin).norm(), 0.01 * rate) << scale << " m at " << rate;
            }
        }
    }
}

TEST(Spinning, TurnsByItsRate) {
    for (const double rate : {0.1, 3.0, 100.0, 900.0}) {
        SceneMaker maker;
        maker.set_gravity({});
        const EntityId body = maker.add(ball(0.1), {.spin = {0, rate, 0}});
        World world(maker.scene);
        run(world, 60);
        EXPECT_LT(
            (rotated(motion_of(world, body).rotation, {1, 0, 0}) - Real3{std::cos(rate), 0, -std::sin(rate)}).norm(),
            0.002)
            << rate;
    }
}

TEST(Spinning, AboutTheMiddleAxisTumblesWithoutGainingEnergy) {
    for (const double scale : {0.05, 1.0, 4.0}) {
        for (const double rate : {2.0, 10.0, 50.0}) {
            SceneMaker maker;
            maker.set_gravity({});
            const Real3 size = Real3{1, 2, 3} * scale;
            const EntityId body = maker.add(box(size), {.spin = Real3{0.01, 1, 0} * rate});
            World world(maker.scene);
            const double energy = spin_energy(motion_of(world, body), size);
            double lowest_up = 1;
            for (int tick = 0; tick < 3600; ++tick) {
                checked_step(world);
                const RealMotion motion = motion_of(world, body);
                ASSERT_NEAR(spin_energy(motion, size) / energy, 1, 0.002)
                    << scale << " m at " << rate << ", tick " << tick;
                lowest_up = std::min(lowest_up, rotated(motion.rotation, {0, 1, 0}).y);
            }
            EXPECT_LT(lowest_up, -0.9) << scale << " m at " << rate;
        }
    }
}

TEST(Kinematic, CarriesWhatRidesOnItAndIsNotPushed) {
    SceneMaker maker;
    const EntityId platform = maker.add(
        box({10, 1, 10}),
        {.position = {0, -0.5, 0}, .velocity = {1, 0.2, 0}, .spin = {0, 0.5, 0}, .motion = Motion::kKinematic});
    const EntityId rider = maker.add(cube(1), {.position = {2, 0.5, 0}, .velocity = {1, 0.2, -1}, .spin = {0, 0.5, 0}});
    World world(maker.scene);
    run(world, 300);
    const RealMotion floor = motion_of(world, platform);
    EXPECT_LT((floor.position - Real3{5, 0.5, 0}).norm(), 1e-4);
    EXPECT_LT(
        (rotated(inverse(floor.rotation), motion_of(world, rider).position - floor.position) - Real3{2, 1, 0}).norm(),
        0.05);
    EXPECT_FALSE(motion_of(world, rider).asleep);
}

}  // namespace
}  // namespace crumple::sim::test
