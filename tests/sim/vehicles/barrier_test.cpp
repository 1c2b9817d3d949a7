// The bands are summaries of NHTSA's public tests of sedans.
#include <gmock/gmock.h>

#include "sim/dents/buckling.h"
#include "sim/dents/press.h"
#include "tests/sim/vehicles/crash_site.h"

namespace crumple::content {
namespace {

using namespace sim::literals;

auto in_band(double low, double high) { return ::testing::AllOf(::testing::Ge(low), ::testing::Le(high)); }

struct Pulse {
    /// From the touch to the stop, in seconds.
    double duration = 0;
    /// The most speed that one tick took, as a share of the whole.
    double sharpest = 0;
    double rebound = 0;
    /// How far the car went after the touch.
    double travel = 0;
};

/// Runs a car that is heading for a wall at z = 3.
Pulse pulse_of(ProvingGround& test) {
    const double tick = 1.0 / test.scene.settings.tick_rate;
    const double speed = test.velocity().z;
    const double gap = 3 - kSedanNose - test.position().z;
    Pulse pulse;
    double time = -gap / speed;
    double last = speed;
    double last_loss = 0;
    test.run(0.75, [&] {
        const double now = test.velocity().z;
        // It stops within a tick, at about the rate of the tick before.
        if (now <= 0 && pulse.duration == 0) pulse.duration = time + tick * std::min(last / last_loss, 1.0);
        last_loss = last - std::max(now, 0.0);
        pulse.sharpest = std::max(pulse.sharpest, last_loss / speed);
        pulse.rebound = std::max(pulse.rebound, -now / speed);
        pulse.travel = std::max(pulse.travel, test.position().z + kSedanNose - 3);
        last = now;
        time += tick;
    });
    return pulse;
}

double crush_of_nose(const ProvingGround& test) { return -moved_at(test, {0, 0.55, kSedanNose}).z; }

/// The ground and the wall as one mesh.
std::string mesh_yard(const Scratch& scratch) {
    const auto file = scratch.write("yard.obj",
                                    "v -30 0 -30\nv 30 0 -30\nv 30 0 3\nv -30 0 3\nv 30 4 3\nv -30 4 3\n"
                                    "f 1 3 2\nf 1 4 3\nf 4 5 3\nf 4 6 5\n");
    return body("yard", fmt::format("motion = 'static'\nshape.mesh = '{}'", file.string()));
}

TEST(Barrier, AWallAt56KmhIsWithinTheBandsAndLeavesTheCabinItsShape) {
    const Scratch scratch;
    for (const std::string& yard : {ground() + barrier(), ground() + barrier("", 0.05), mesh_yard(scratch)}) {
        for (const int rate : {60, 120}) {
            // The touch comes at different times within a tick.
            for (const double start : {0.0, 0.09, 0.17}) {
                SCOPED_TRACE(fmt::format("{} Hz from {}\n{}", rate, start, yard));
                ProvingGround test(ticking_at(rate) + yard + heading_for_wall(56) +
                                   fmt::format("position = [0, 0, {}]\n", start));
                const Pulse pulse = pulse_of(test);
                EXPECT_THAT(crush_of_nose(test), in_band(0.38, 0.58));
                EXPECT_THAT(pulse.duration, in_band(0.049, 0.082));
                EXPECT_THAT(pulse.rebound, in_band(0.03, 0.2));
                for (const Vec3d corner : {Vec3d{0.86, 0.9, 0.9}, {0.72, 1.42, 0.5}, {-0.9, 0.3, 0.9}, {0, 1.42, -1}})
                    EXPECT_LT(length(moved_at(test, corner)), 0.02);
                EXPECT_THAT(parts_in<sim::PartOpenedEvent>(test), ::testing::Each(::testing::Eq("bonnet")));
            }
        }
    }
}

TEST(Barrier, ThePulseIsThatOfTheMetalsForceAtAnySpeed) {
    // Under a force F + k x, a mass m goes x = sqrt((F / k)^2 + (v / w)^2) - F / k, where w^2 = k / m, and that takes
    // atan(v k / (w F)) / w.
    constexpr double kSlack = 150'000.0 / 800'000;
    const double omega = std::sqrt(800'000.0 / 1'400);
    const Scratch scratch;
    for (const std::string& yard : {ground() + barrier(), mesh_yard(scratch)}) {
        for (const double kmh : {80, 100, 130, 160}) {
            SCOPED_TRACE(fmt::format("{} km/h\n{}", kmh, yard));
            ProvingGround test(yard + heading_for_wall(kmh));
            const Pulse pulse = pulse_of(test);
            const double swing = from_kmh(kmh) / omega;
            const double depth = std::hypot(kSlack, swing) - kSlack;
            EXPECT_NEAR(pulse.duration, std::atan2(swing, kSlack) / omega, 0.012);
            EXPECT_LT(pulse.sharpest, 0.45);
            EXPECT_NEAR(pulse.travel, depth, 0.12 * depth);
            EXPECT_NEAR(crush_of_nose(test), depth, 0.12 * depth);
        }
    }
}

/// How far the left side is behind a line between the car's corners, at the pole.
double crush_of_side(const ProvingGround& test) {
    const double ends = (moved_at(test, {0.9, 0.55, 2.25}).x + moved_at(test, {0.9, 0.55, -2.25}).x) / 2;
    return ends - moved_at(test, {0.9, 0.55, 0.1}).x;
}

TEST(Barrier, APoleAt32KmhIsWithinTheBand) {
    for (const int rate : {30, 60, 120}) {
        ProvingGround test(ticking_at(rate) + sliding_into_pole(32));
        test.run(0.75);
        EXPECT_THAT(crush_of_side(test), in_band(0.3, 0.45)) << rate;
    }
}

TEST(Barrier, TheRoofBearsThreeToFiveAndAHalfTimesTheCarsWeight) {
    constexpr double kWeight = 1'400 * kGravity;
    constexpr double kPlate = 300;
    ProvingGround test(ground() + vehicle() +
                       body("stand", "motion = 'static'\nshape.box = [1.2, 0.22, 3.4]\nposition = [0, 0.11, 0]") +
                       body("plate", fmt::format("shape.box = [1.8, 0.2, 1.8]\nposition = [0, 1.52, -0.25]\nmass = {}\n"
                                                 "lock_rotation = ['x', 'y', 'z']",
                                                 kPlate)));
    double load = kPlate * kGravity;
    while (test.position("plate").y > 1.52 - 0.127 && load < 8 * kWeight) {
        load += kWeight / 40;
        test.send(sim::Shove{.target = test.entity("plate"),
                             .force = {{}, from_double<sim::Force>(kPlate * kGravity - load), {}}});
        test.step();
    }
    EXPECT_THAT(load / kWeight, in_band(3, 5.5));
}

TEST(Buckling, TentsTheBonnetAndBulgesTheWingsAndCollisionFollows) {
    double last_tent = 0;
    for (const double kmh : {35, 56}) {
        ProvingGround test(ground() + barrier() + heading_for_wall(kmh, "{ based_on = 'sedan', dents.parts = false }"));
        test.drive({.brake = tuning(1)});
        test.run(2);
        const Vec3d ridge{0.45, 0.843, 1.8};
        const double tent = moved_at(test, ridge).y;
        EXPECT_GT(tent, last_tent + 0.02) << kmh;
        last_tent = tent;
        EXPECT_LT(moved_at(test, {0, 0.886, 1.35}).y, tent / 3) << "it is a ridge, not a swelling";
        EXPECT_EQ(moved_at(test, {0, 0.22, 1.8}).y, 0) << "the floor stays";
        for (const double side : {-0.9, 0.9}) {
            const Vec3d wing{side, 0.62, 1.8};
            EXPECT_GT(moved_at(test, wing).x * side, tent / 4) << kmh;
        }
        for (const auto& [rest, out] : {std::pair{ridge, Vec3d{0, 1, 0}}, {{0.9, 0.62, 1.8}, {1, 0, 0}}}) {
            const Vec3d drawn =
                to_double(test.motion().pose.to_world(from_double<sim::Length>(rest + moved_at(test, rest))));
            EXPECT_NEAR(to_double(test.ray(drawn + out, drawn - out).distance), 1, 0.03) << kmh;
        }
    }
    EXPECT_GT(last_tent, 0.15);
}

TEST(Buckling, AHardSideHitBendsTheWholeCarAndFoldsItsRoof) {
    const auto bow_of = [](const ProvingGround& test) {
        const auto far_side = [&](double z) { return moved_at(test, {-0.9, 0.4, z}).x; };
        return (far_side(2.25) + far_side(-2.25)) / 2 - far_side(0);
    };
    ProvingGround gentle(sliding_into_pole(15));
    gentle.run(0.75);
    EXPECT_EQ(bow_of(gentle), 0);
    ProvingGround hard(sliding_into_pole(60));
    EXPECT_TRUE(survives_restoring(hard, 0.75));
    EXPECT_GT(bow_of(hard), 0.2);
    EXPECT_GT(std::max(moved_at(hard, {0.45, 1.42, 0}).y, moved_at(hard, {0.45, 1.42, 0.45}).y), 0.05);
    const sim::Pose pose = hard.motion().pose;
    const auto in_world = [&](Vec3d local) { return to_double(pose.to_world(from_double<sim::Length>(local))); };
    EXPECT_NEAR(to_double(hard.ray(in_world({-2, 0.4, 0}), in_world({0, 0.4, 0})).distance),
                1.1 + moved_at(hard, {-0.9, 0.4, 0}).x, 0.04);
}

TEST(Buckling, LeavesAnyLatticeSoundEvenOnceItIsRounded) {
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
        const sim::DentProfile profile{
            .cells = {4, 3, 10}, .max_depth = 1.7_m, .buckling = 1_tuning, .bending = 1_tuning};
        const sim::Aabb box{{-0.9_m, 0.2_m, -2.25_m}, {0.9_m, 1.4_m, 2.25_m}};
        sim::Lattice pressed{sim::LatticeGrid::covering(box, profile.cells)};
        sim::Random random{seed};
        for (int hit = 0; hit < 25; ++hit) {
            sim::Offset at;
            for (int axis = 0; axis < 3; ++axis) at[axis] = random.between(box.low[axis], box.high[axis]);
            const auto axis = static_cast<int>(random.below(3));
            at[axis] = hit % 2 == 0 ? box.low[axis] : box.high[axis];
            press(pressed, profile, {{at, at}, direction_of(box.centre() - at), random.between(0.05_m, 0.8_m)});
            const sim::Lattice whole = buckled(pressed, profile);
            ASSERT_NO_THROW(validate(whole)) << seed << " " << hit;
            const sim::Lattice rounded = lattice_of(record_dents(whole, profile));
            ASSERT_LT(rounded.distance_from(whole), 0.012_m);
            ASSERT_NO_THROW(validate(unbuckled(rounded, profile))) << seed << " " << hit;
        }
    }
}

TEST(Rebuild, TakesTurnsAmongManyWrecksAndReachesThemAll) {
    ProvingGround test(pile_up(12, 20));
    test.run(1.5, [&] {
        const auto is_fine = [](const sim::DentState& car) { return car.building && !car.building->is_rough; };
        ASSERT_LE(std::ranges::count_if(test.world.snapshot().dents, is_fine), 1);
    });
    for (const sim::DentState& car : test.world.snapshot().dents) {
        EXPECT_FALSE(car.built.is_rough);
        EXPECT_TRUE(car.built.lattice.is_dented());
    }
}

}  // namespace
}  // namespace crumple::content
