// What must hold of a crash in any car, at any angle and however many there are.
#include <gmock/gmock.h>

#include "sim/math/random.h"
#include "tests/sim/vehicles/crash_site.h"
#include "tests/sim/vehicles/model_cars.h"

namespace crumple::content {
namespace {

using namespace sim::literals;

/// Of the parts and wheels too, without their spin.
double energy_of_motion(const ProvingGround& test) {
    double energy = 0;
    for (const auto& [id, record] : test.world.structure().bodies()) {
        const Vec3d velocity = to_double(test.world.motion(id).velocity);
        energy += to_double(record.mass) * dot(velocity, velocity) / 2;
    }
    return energy;
}

class AnyCar : public ::testing::TestWithParam<const char*> {
protected:
    /// With its nose short of z = 3.
    std::string heading_at(double kmh) const {
        const std::string velocity = fmt::format("velocity = [0, 0, {}]\n", from_kmh(kmh));
        if (std::string_view(GetParam()) != "model") return vehicle(fmt::format("'{}'", GetParam()), velocity);
        return with_model(scratch_.write("car.obj", obj_van("front_wheel", "rear_wheel")), "length = 4.5") + velocity;
    }

private:
    Scratch scratch_;
};

INSTANTIATE_TEST_SUITE_P(BuiltInOrFromAModel, AnyCar,
                         ::testing::Values("sedan", "hatchback", "van", "sports_car", "model"));

TEST_P(AnyCar, CrushesAndReboundsAt56KmhAndKeepsItsWheelsAndEngine) {
    ProvingGround test(ground() + barrier() + heading_at(56));
    double rebound = 0;
    test.run(0.5, [&] { rebound = std::max(rebound, -test.velocity().z / from_kmh(56)); });
    EXPECT_NEAR(test.dent_depth(), 0.48, 0.12);
    EXPECT_GT(rebound, 0.03);
    EXPECT_LT(rebound, 0.2);
    EXPECT_EQ(test.record()->dents->lost_wheels, 0U);
    EXPECT_FALSE(test.record()->dents->engine_stopped);
}

TEST_P(AnyCar, LosesItsEngineAt160KmhAndAWheelInAnOffsetHitAt130) {
    ProvingGround square(ground() + barrier() + heading_at(160));
    square.run(0.4);
    EXPECT_TRUE(square.record()->dents->engine_stopped);
    EXPECT_LT(square.speed(), 4);

    ProvingGround offset(ground() + heading_at(130) +
                         body("block", "motion = 'static'\nshape.box = [2, 3, 2]\nposition = [1.18, 1.5, 4]"));
    double last = from_kmh(130);
    offset.run(0.4, [&] {
        EXPECT_LT(last - offset.velocity().z, 0.5 * from_kmh(130)) << "it is still a pulse";
        last = offset.velocity().z;
    });
    // A short car may lose the other front wheel too.
    EXPECT_THAT(offset.record()->dents->lost_wheels, ::testing::AnyOf(1U, 3U));
}

/// Of the car alone, with the height of its origin, for each kilogram.
double energy_of_car(const ProvingGround& test) {
    return test.speed() * test.speed() / 2 + kGravity * test.position().y;
}

class AnyCarAtASlant : public AnyCar {
protected:
    /// The car is turned, and meets a wall at z = 5.
    void expect_a_plain_stop(const std::string& wall) const {
        for (const auto& [speed, yaw] : {std::pair{35, 5}, {35, 15}, {35, 20}, {45, 10}, {45, 15}, {45, 30}}) {
            SCOPED_TRACE(fmt::format("{} m/s, turned {} degrees", speed, yaw));
            ProvingGround test(ground() + wall + heading_at(speed * 3.6) + fmt::format("rotation = [0, {}, 0]\n", yaw));
            double least = energy_of_car(test);
            double last = speed;
            test.run(0.4, [&, whole = speed] {
                // A rebound at 2.5 m/s gives back 3 J/kg, and a little spin turns into travel.
                ASSERT_LT(energy_of_car(test), least + 8);
                ASSERT_LT(test.velocity().y, 3);
                ASSERT_LT(std::abs(test.velocity().x), 0.12 * whole);
                ASSERT_LT(last - test.velocity().z, 0.6 * whole) << "it is still a pulse";
                least = std::min(least, energy_of_car(test));
                last = test.velocity().z;
            });
            EXPECT_GT(test.dent_depth(), 1);
        }
    }
};

INSTANTIATE_TEST_SUITE_P(BuiltInOrFromAModel, AnyCarAtASlant,
                         ::testing::Values("sedan", "hatchback", "van", "sports_car", "model"));

TEST_P(AnyCarAtASlant, IsNeitherLaunchedNorKickedAsideByABox) {
    expect_a_plain_stop(body("wall", "motion = 'static'\nshape.box = [40, 20, 2]\nposition = [0, 10, 6]"));
}

TEST_P(AnyCarAtASlant, IsNeitherLaunchedNorKickedAsideByAMesh) {
    // Squares of 1 m, so that the nose meets several.
    std::string obj;
    for (int square = 0; square < 40; ++square) {
        const int x = square % 10 - 5;
        const int y = square / 10 - 1;
        obj += fmt::format("v {0} {1} 5\nv {0} {3} 5\nv {2} {3} 5\nv {2} {1} 5\nf -4 -3 -2 -1\n", x, y, x + 1, y + 1);
    }
    const Scratch scratch;
    expect_a_plain_stop(
        body("wall", fmt::format("motion = 'static'\nshape.mesh = '{}'", scratch.write("wall.obj", obj).string())));
}

TEST(AnyCrash, ASlantedWallLeavesTheNoseFlatWithNoCornerInsideIt) {
    for (const int yaw : {0, 10, 20}) {
        ProvingGround test(ground() + barrier() + heading_for_wall(120) + fmt::format("rotation = [0, {}, 0]\n", yaw));
        test.run_until([&] { return test.velocity().z < 3; }, 1);
        const sim::Pose pose = test.motion().pose;
        test.run(0.2);
        for (const double x : {-0.9, -0.45, 0.0, 0.45, 0.9}) {
            for (const double y : {0.3, 0.55, 0.8}) {
                const Vec3d rest{x, y, kSedanNose};
                const double reach = to_double(pose.to_world(from_double<sim::Length>(rest + moved_at(test, rest)))).z;
                EXPECT_NEAR(reach, 2.95, 0.15) << yaw << " degrees, at " << x << ", " << y;
            }
        }
    }
}

TEST(AnyCrash, GainsNoEnergyAndComesToRest) {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        sim::Random random{seed};
        const auto draw = [&](double low, double high) { return low + (high - low) * random.below(1'001) / 1'000; };
        const double speed = draw(12, 40);
        const double turn = draw(0, 360);
        const double aside = draw(-1.2, 1.2);
        const std::string toml =
            ground() + vehicle("'sedan'", fmt::format("velocity = [0, 0, {}]", speed)) +
            vehicle("'hatchback'", fmt::format("position = [{}, 0, 5]\nrotation = [0, {}, 0]", aside, turn), "other");
        SCOPED_TRACE(toml);
        ProvingGround test(toml);
        for (const char* name : {"car", "other"}) test.drive({.brake = tuning(1)}, name);
        double least = energy_of_motion(test);
        // A rebound, a fall and spin that turns into travel can give back a little.
        const double allowed = 0.02 * least;
        test.run(1, [&] {
            ASSERT_LT(energy_of_motion(test), least + allowed);
            least = std::min(least, energy_of_motion(test));
        });
        EXPECT_GT(test.dent_depth() + test.dent_depth("other"), 0.1);
        EXPECT_LT(test.run_until([&] { return test.motion().asleep && test.motion("other").asleep; }, 12), 12);
    }
}

TEST(AnyCrash, IntoAWreckedNoseIsStillAPulse) {
    ProvingGround test(ground() + barrier() + heading_for_wall(56));
    test.run(1);
    test.send(sim::Teleport{test.entity("car"), {}});
    test.send(sim::SetVelocity{test.entity("car"), {{}, {}, from_double<sim::Speed>(from_kmh(83))}});
    double last = from_kmh(83);
    test.run(0.5, [&] {
        EXPECT_LT(last - test.velocity().z, 0.6 * from_kmh(83));
        last = test.velocity().z;
    });
    // The energies add up to that of one crash at 100 km/h.
    EXPECT_NEAR(test.dent_depth(), 0.99, 0.15);
}

TEST(AnyCrash, ARollFlattensTheRoofAndBreaksItsGlass) {
    ProvingGround test(ground() +
                       vehicle("'sedan'", "position = [0, 3, 0]\nrotation = [0, 0, 160]\nvelocity = [8, 0, 0]"));
    test.run(2);
    const double sunk = std::min(moved_at(test, {0.72, 1.42, 0}).y, moved_at(test, {-0.72, 1.42, 0}).y);
    EXPECT_LT(sunk, -0.1);
    EXPECT_GT(sunk, -0.55);
    EXPECT_THAT(parts_in<sim::WindowEvent>(test), ::testing::Contains("windscreen"));
}

TEST(AnyCrash, BuildsTakeTheSameTurnsAfterARestoreAmongManyOldDents) {
    std::string toml = ground();
    for (int index = 0; index < 30; ++index) {
        toml += body(fmt::format("drum{}", index),
                     fmt::format("shape.box = [1, 1, 1]\nposition = [{}, 0.5, 0]\nmass = 50\ndents = true", 2 * index));
    }
    ProvingGround test(toml);
    const auto dent = [&](int count) {
        for (int index = 0; index < count; ++index)
            test.impact({2.0 * index, 1, 0}, {0, -1, 0}, 6, fmt::format("drum{}", index));
    };
    dent(30);
    test.run(1.2);
    dent(3);
    EXPECT_TRUE(survives_restoring(test, 0.05));
}

}  // namespace
}  // namespace crumple::content
