#include <gtest/gtest.h>

#include "sim/collision/shape_query.h"
#include "tests/sim/support/tracks.h"

namespace crumple::sim::test {
namespace {

TEST(Cylinders, HaveTheirTrueMassAndSurface) {
    Dice dice{{21}};
    for (int trial = 0; trial < 200; ++trial) {
        const double radius = dice.scale(0.02, 10), length = radius * dice.scale(0.1, 10);
        const Shape shape(cylinder(radius, length));
        EXPECT_NEAR(real(volume_of(shape)) / (std::numbers::pi * radius * radius * length), 1, 0.001);
        Real3 inertia = real(properties_of(shape, 1_kg).inertia);
        EXPECT_NEAR(inertia.y / (radius * radius / 2), 1, 0.001);
        EXPECT_NEAR(inertia.x / (radius * radius / 4 + length * length / 12), 1, 0.001);

        const double angle = dice.between(0, 7), miss = radius * dice.between(0, 0.95);
        const Real3 out{std::cos(angle), 0, std::sin(angle)}, aside{-out.z, 0, out.x};
        const auto ray_past = [&](double offset) {
            const Real3 from = out * (3 * radius) + aside * offset + Real3{0, 0.4 * length, 0};
            return cast_ray(shape, {exact<Length>(from), exact<Ratio>(out * -1), exact<Length>(6 * radius)});
        };
        const std::optional<ShapeHit> hit = ray_past(miss);
        ASSERT_TRUE(hit) << "trial " << trial;
        EXPECT_NEAR(real(hit->distance), 3 * radius - std::sqrt(radius * radius - miss * miss), 0.0002);
        EXPECT_NEAR(real(hit->normal).dot(aside), miss / radius, 0.01);
        EXPECT_FALSE(ray_past(radius + 0.0002)) << "trial " << trial;
    }
}

// A solid cylinder rolls down a slope at 2/3 g sin(slope).
TEST(Cylinders, RollDownAnySlopeWithoutABump) {
    for (const Masonry masonry : kEveryMasonry) {
        for (const auto& [radius, length] : {std::pair{0.3, 0.9}, {0.05, 1.0}, {0.5, 0.1}}) {
            for (const double slope : {0.5, 15.0}) {
                SceneMaker maker;
                add_track(maker, bent_line(10, 1.3, 0, -slope), 4, masonry, 1);
                const Real3 up{0, std::cos(radians(slope)), std::sin(radians(slope))}, down{0, -up.z, up.y};
                const EntityId barrel = maker.add(
                    cylinder(radius, length), {.position = down * 0.6 + up * radius, .rotation = turned({0, 0, 90})});
                World world(maker.scene);
                for (int tick = 0; tick < 180; ++tick) {
                    checked_step(world, {});
                    ASSERT_NEAR(motion_of(world, barrel).position.dot(up), radius, 0.001) << tick;
                }
                const double expected = 2.0 / 3 * 9.81 * up.z * 3;
                EXPECT_NEAR(motion_of(world, barrel).velocity.dot(down) / expected, 1, 0.01)
                    << static_cast<int>(masonry) << ", " << radius << ", " << slope;
            }
        }
    }
}

TEST(Cylinders, StandAndTipAtTheSameAngleInEveryDirection) {
    const double critical = std::atan2(0.3, 0.45) / radians(1);
    for (int heading = 0; heading < 360; heading += 37) {
        for (const double lean : {critical - 1.5, critical + 1.5}) {
            SceneMaker maker;
            maker.add_ground(2);
            const double height = 0.45 * std::cos(radians(lean)) + 0.3 * std::sin(radians(lean));
            const EntityId barrel = maker.add(
                cylinder(0.3, 0.9),
                {.position = {0, height, 0}, .rotation = turned({lean, 0, 0}) * turned({0, 1.0 * heading, 0})});
            World world(maker.scene);
            run(world, 240);
            EXPECT_NEAR(motion_of(world, barrel).position.y, lean < critical ? 0.45 : 0.3, 0.003)
                << heading << ", " << lean;
        }
    }
}

TEST(Cylinders, StackOnTheirEndsAndAcrossEachOther) {
    SceneMaker maker;
    maker.add_ground();
    std::vector<std::pair<EntityId, Real3>> all;
    const auto add = [&](const CylinderDef& shape, Real3 position, Real3 turn) {
        all.emplace_back(maker.add(shape, {.position = position, .rotation = turned(turn)}), position);
    };
    for (int level = 0; level < 5; ++level) {
        add(cylinder(0.3, 0.9), {5 + 0.02 * level, 0.45 + 0.9 * level, 0}, {0, 31.0 * level, 0});
        add(cylinder(0.4, 0.04), {-5 + 0.05 * level, 0.02 + 0.04 * level, 0}, {0, 17.0 * level, 0});
        for (const double side : {-0.7, 0.7}) {
            const double y = 0.2 + 0.4 * level;
            add(cylinder(0.2, 2), level % 2 == 0 ? Real3{side, y, 0} : Real3{0, y, side},
                level % 2 == 0 ? Real3{90, 0, 0} : Real3{0, 0, 90});
        }
    }
    add(cylinder(0.3, 0.9), {9, 0.45, 0}, {});
    add(cylinder(0.1, 0.9), {9, 1, 0}, {90, 0, 0});
    World world(maker.scene);
    run(world, 240);
    EXPECT_EQ(world.statistics().awake_bodies, 0);
    for (const auto& [body, position] : all)
        EXPECT_LT((motion_of(world, body).position - position).norm(), 0.02) << position;
}

}  // namespace
}  // namespace crumple::sim::test
