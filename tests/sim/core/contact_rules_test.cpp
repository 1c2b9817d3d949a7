// The mechanisms that dynamics offers to breakables, dents and vehicles.
#include <functional>

#include <gtest/gtest.h>

#include "sim/dynamics/dynamics.h"
#include "tests/sim/support/scene_maker.h"

namespace crumple::sim::test {
namespace {

// A watched cube of 10 kg that flies along +X at another, whose near face is at x = 0.
struct Crash final : ContactHook {
    Dynamics dynamics{{}, {}};
    BodyId target;
    BodyId striker;
    ContactRules rules;
    std::function<bool(const SolvedContact&)> on_solved = [](const SolvedContact&) { return false; };

    Crash(double speed, Motion target_motion) {
        const auto shape = std::make_shared<const Shape>(cube(2));
        const MassProperties mass = properties_of(*shape, 10_kg);
        target = dynamics.add_body({shape, {target_motion}, {{exact<Coordinate>({1, 0, 0})}}, mass});
        striker = dynamics.add_body(
            {shape, {}, {{exact<Coordinate>({-1.01, 0, 0})}, exact<Speed>({speed, 0, 0})}, mass, true});
    }

    void adjust(const ContactInfo& /*contact*/, ContactRules& adjusted) override { adjusted = rules; }
    bool after_solve(std::span<const SolvedContact> contacts, int /*round*/) override {
        return !contacts.empty() && on_solved(contacts.front());
    }

    void run(int ticks) {
        for (int tick = 0; tick < ticks; ++tick) dynamics.step(*this, {});
    }
    double speed_of(BodyId body) const { return real(dynamics.body(body).velocity.x); }
};

TEST(ContactRules, ACapTakesExactlyItsImpulseAndNoSpin) {
    for (const double speed : {5.0, 60.0, 300.0}) {
        for (const double share : {0.01, 0.5, 2.0}) {
            Crash crash(speed, Motion::kStatic);
            crash.rules.impulse_cap = exact<Impulse>(10 * speed * share);
            bool capped = false;
            crash.on_solved = [&](const SolvedContact& contact) {
                capped = contact.capped;
                return false;
            };
            crash.run(1);
            EXPECT_NEAR(crash.speed_of(crash.striker), speed * std::max(1 - share, 0.0), 0.002 * speed)
                << speed << ", " << share;
            EXPECT_LT(real(crash.dynamics.body(crash.striker).angular_velocity).norm(), 0.002 * speed);
            EXPECT_EQ(capped, share < 1);
        }
    }
}

TEST(ContactRules, ACrushAbsorbsEnergyByItsForceUpToItsDepth) {
    for (const double speed : {2.0, 5.0, 40.0}) {
        Crash crash(speed, Motion::kStatic);
        crash.rules = {.crush_depth = 0.5_m, .crush_force = 400_newtons};
        crash.run(60);
        const double depth = real(crash.dynamics.body(crash.striker).centre.x) + 1;
        EXPECT_NEAR(depth, std::min(10 * speed * speed / (2 * 400), 0.5), 0.02) << speed;
        EXPECT_NEAR(crash.speed_of(crash.striker), 0, 0.01) << speed;
    }
}

TEST(ContactRules, AMassScaleMakesOneSideHeavier) {
    for (const double scale : {0.0, 0.25, 1.0}) {
        Crash crash(10, Motion::kDynamic);
        crash.rules.inverse_mass_scale_b = exact<Tuning>(scale);
        crash.run(5);
        EXPECT_NEAR(crash.speed_of(crash.striker), 10 / (1 + scale), 0.01);
        EXPECT_NEAR(crash.speed_of(crash.target), 10 / (1 + scale), 0.01);
    }
}

TEST(ContactRules, AHookCanFreeABodyAndSolveTheSameTickAgain) {
    Crash crash(10, Motion::kStatic);
    crash.on_solved = [&](const SolvedContact&) {
        const Body& target = crash.dynamics.body(crash.target);
        if (target.is_dynamic()) return false;
        crash.dynamics.reshape(crash.target, target.shape, {}, properties_of(*target.shape, 30_kg));
        return true;
    };
    crash.run(1);
    EXPECT_NEAR(crash.speed_of(crash.striker), 2.5, 0.01);
    EXPECT_NEAR(crash.speed_of(crash.target), 2.5, 0.01);
}

}  // namespace
}  // namespace crumple::sim::test
