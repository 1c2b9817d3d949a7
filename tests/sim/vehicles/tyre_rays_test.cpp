#include <gmock/gmock.h>

#include "tests/sim/vehicles/proving_ground.h"

namespace crumple::content {
namespace {

constexpr double kTyreRadius = 0.32;
constexpr double kTyreWidth = 0.22;

/// Of a sedan's wheel, in the world.
Vec3d tyre_centre(const ProvingGround& test, int wheel) {
    const sim::BodyMotion motion = test.motion();
    const Vec3d hub{wheel % 2 == 0 ? 0.775 : -0.775, kTyreRadius - to_double(motion.wheels[wheel].drop),
                    wheel < 2 ? 1.35 : -1.35};
    return to_double(motion.pose.to_world(from_double<sim::Length>(hub)));
}

TEST(TyreRays, MeetEachWheelAsItIsSteeredAndSprung) {
    for (const double steer : {0.0, 1.0, -0.6}) {
        for (const bool hangs : {false, true}) {
            ProvingGround test((hangs ? "world.gravity = [0, 0, 0]\n" : ground()) +
                               vehicle("'sedan'", "rotation = [0, 40, 0]"));
            test.drive({.brake = tuning(1), .steer = tuning(steer)});
            test.run(1.5);
            for (int wheel = 0; wheel < 4; ++wheel) {
                const double angle = to_double(test.motion().wheels[wheel].steer);
                const Vec3d axle = test.axis(sim::kAxisX) * std::cos(angle) + test.axis(sim::kAxisZ) * std::sin(angle);
                const Vec3d ahead = cross(axle, test.axis(sim::kAxisY));
                const Vec3d out = axle * (wheel % 2 == 0 ? 1 : -1);
                // Below the chassis.
                const Vec3d low = tyre_centre(test, wheel) - test.axis(sim::kAxisY) * 0.2;
                const sim::RaycastEvent side = test.ray(low + out * 900, low);
                EXPECT_EQ(side.hit, test.entity("car"));
                EXPECT_NEAR(to_double(side.distance), 900 - kTyreWidth / 2, 0.002);
                EXPECT_GT(dot(to_double(side.normal), out), 0.999);
                EXPECT_NEAR(to_double(test.ray(low + ahead * 0.6, low).distance),
                            0.6 - std::sqrt(kTyreRadius * kTyreRadius - 0.04), 0.002);
                EXPECT_EQ(test.ray(low + ahead * 0.26 + out, low + ahead * 0.26).hit, sim::EntityId::kNone);
            }
        }
    }
}

TEST(TyreRays, AShotHitsAnotherCarsTyreButNotItsOwnOrOneThatIsOff) {
    ProvingGround test(ground() + vehicle("{ based_on = 'sedan', dents.parts = false }"));
    test.run(0.5);
    const auto shoot = [&](sim::EntityId by) {
        const Vec3d low = tyre_centre(test, 2) - Vec3d{0, 0.22, 0};
        const Vec3d out = test.axis(sim::kAxisX);
        test.send(sim::Shot{
            .from = from_double<sim::Coordinate>(low + out * 0.12), .to = from_double<sim::Coordinate>(low), .by = by});
        test.step();
        return std::get<sim::RaycastEvent>(test.world.events().front().what).body;
    };
    const sim::BodyId chassis = test.record()->id;
    EXPECT_EQ(shoot(sim::EntityId::kNone), chassis);
    EXPECT_EQ(shoot(test.entity("car")), sim::BodyId::kNone);
    test.impact({0.9, 0.35, -1.35}, {-1, 0, 0}, 40);
    test.run(0.1);
    ASSERT_EQ(test.record()->dents->lost_wheels, 1U << 2);
    EXPECT_NE(shoot(sim::EntityId::kNone), chassis);
    test.send(sim::Repair{test.entity("car")});
    test.run(2);
    EXPECT_EQ(shoot(sim::EntityId::kNone), chassis);
}

}  // namespace
}  // namespace crumple::content
