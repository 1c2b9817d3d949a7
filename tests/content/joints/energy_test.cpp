// No joint adds energy, and one without friction loses little.
#include "sim/dynamics/timing.h"
#include "tests/content/joints/rig.h"

namespace crumple::content {
namespace {

std::string vector_text(Vec3d v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); }

Vec3d vector_from(sim::test::Real3 v) { return {v.x, v.y, v.z}; }

// Boxes that pass through each other, and their energy.
struct Boxes {
    struct Box {
        std::string name;
        Vec3d size;
        double mass = 0;
    };

    std::string add(Vec3d size, double mass, Vec3d at, Vec3d velocity = {}, Vec3d spin = {}, Vec3d degrees = {}) {
        boxes.push_back({fmt::format("box{}", boxes.size()), size, mass});
        text += body(boxes.back().name, "box = " + vector_text(size), mass, at,
                     fmt::format("group = 1\nvelocity = {}\nangular_velocity = {}\nrotation = {}",
                                 vector_text(velocity), vector_text(spin), vector_text(degrees)));
        return boxes.back().name;
    }

    double energy(const Site& site, double gravity = 0, double level = 0) const {
        double sum = 0;
        for (const auto& [name, size, mass] : boxes) {
            const Vec3d velocity = site.velocity(name);
            sum += mass * (dot(velocity, velocity) / 2 + gravity * (site.position(name).y - level));
            for (const Vec3d axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}}) {
                const double about = dot(spin(site, name), pointing(site, name, axis));
                sum += mass * (dot(size, size) - dot(size, axis) * dot(size, axis)) / 24 * about * about;
            }
        }
        return sum;
    }

    std::vector<Box> boxes;
    std::string text;
};

TEST(JointEnergy, ASlenderPoleSpinsSteadilyAboutItsEnd) {
    for (const char* type : {"hinge", "ball"}) {
        for (const auto& [thickness, length] :
             {std::pair{0.1, 4.0}, {0.02, 2.0}, {0.05, 0.5}, {0.3, 1.0}, {0.2, 12.0}}) {
            for (const double rate : {3.0, 12.0, 30.0}) {
                SCOPED_TRACE(fmt::format("{} of {} by {} m at {} rad/s", type, thickness, length, rate));
                Boxes pole;
                pole.add({thickness, thickness, length}, 10, {0, 50, length / 2}, {rate * length / 2, 0, 0},
                         {0, rate, 0});
                Site site(kWeightless + pole.text + joint(type, "box0", "position = [0, 50, 0]"));
                const double start = pole.energy(site);
                for (int tick = 0; tick < 120; ++tick) {
                    site.step();
                    ASSERT_LT(pole.energy(site), start * 1.002);
                    ASSERT_LT(widest_gap(site), 0.002 * length);
                }
                EXPECT_GT(pole.energy(site), start * (rate < 20 ? 0.995 : 0.95));
            }
        }
    }
}

TEST(JointEnergy, APendulumLosesUnderTwoPercentInTenSeconds) {
    for (const char* type : {"hinge", "ball", "rod"}) {
        for (const auto& [size, arm] : {std::pair{Vec3d{0.2, 0.2, 0.2}, 1.0},
                                        {{2, 0.1, 0.1}, 1.0},
                                        {{0.5, 0.2, 0.4}, 0.4},
                                        {{1, 1, 1}, 0.7},
                                        {{0.05, 0.05, 0.05}, 3.0},
                                        {{3, 0.1, 1}, 8.0}}) {
            for (const Vec3d degrees : {Vec3d{}, Vec3d{20, 35, 10}}) {
                SCOPED_TRACE(
                    fmt::format("{} of {} on {} m, at {}", type, vector_text(size), arm, vector_text(degrees)));
                Boxes bob;
                bob.add(size, 5, {arm, 50, 0}, {}, {}, degrees);
                Site site(bob.text +
                          joint(type, "box0",
                                type[0] == 'r' ? "position = [0, 50, 0]" : "position = [0, 50, 0]\naxis = [0, 0, 1]"));
                for (int tick = 0; tick < 600; ++tick) {
                    site.step();
                    ASSERT_NEAR(bob.energy(site, kGravity, 50 - arm) / (5 * kGravity * arm), 1, 0.02) << tick;
                }
            }
        }
    }
}

// A chain of boxes of any shapes and masses, thrown any way. The first substep takes out what its joints forbid.
Boxes random_mechanism(sim::test::Dice& dice, double most_spin, double mass_range) {
    Boxes boxes;
    const std::size_t count = 1 + dice.random.below(5);
    const double size = dice.scale(0.1, 4);
    const double spin = dice.scale(most_spin / 10, most_spin);
    Vec3d end{0, 500, 0};
    for (std::size_t index = 0; index < count; ++index) {
        const double length = size * dice.scale(0.5, 2);
        const Vec3d half = vector_from(dice.direction()) * (length * dice.scale(0.2, 2));
        const std::string name =
            boxes.add({length, length * dice.scale(0.025, 1), length * dice.scale(0.025, 1)}, dice.scale(1, mass_range),
                      end + half, vector_from(dice.within(std::min(spin * size, 60.0) / 2)),
                      vector_from(dice.within(std::min(spin, 100 / size) / 2)), vector_from(dice.within(180)));
        const std::uint32_t kind = dice.random.below(8);
        const char* type = std::array{"fixed", "hinge", "hinge", "ball", "ball", "slider", "rod", "rope"}[kind];
        std::string keys = index == 0 ? "" : fmt::format("to = 'box{}'\n", index - 1);
        keys += fmt::format("position = {}\n", vector_text(end));
        if (kind >= 1 && kind <= 5) keys += fmt::format("axis = {}\n", vector_text(vector_from(dice.direction())));
        if (kind == 2 || kind == 4) keys += "limits = [-40, 70]\n";
        if (kind == 4) keys += "cone = 60\n";
        if (kind == 5) keys += fmt::format("limits = [{}, {}]\n", -size, size);
        if (index > 0 || count == 1 || dice.random.below(2) == 0)
            boxes.text += joint(type, name, keys, fmt::format("joint{}", index));
        end = end + half * 2;
    }
    return boxes;
}

TEST(JointEnergy, NoMechanismGainsAny) {
    for (const auto& [most_spin, mass_range] :
         {std::pair{20.0, 3.0}, {20.0, 1e4}, {100.0, 3.0}, {100.0, 1e4}, {1000.0, 1e6}}) {
        for (std::uint64_t seed = 0; seed < 40; ++seed) {
            sim::test::Dice dice{{seed}};
            const Boxes boxes = random_mechanism(dice, most_spin, mass_range);
            Site site(kWeightless + boxes.text);
            // A joint that has been struck gives a little back, so a ceiling is the most of a fifth of a second.
            std::vector<double> energies(12, boxes.energy(site));
            const double noise = energies.front() * 1e-4;
            double ceiling = energies.front();
            double gain = 0;
            for (std::size_t tick = 0; tick < 120; ++tick) {
                site.step();
                const double energy = energies[tick % energies.size()] = boxes.energy(site);
                gain = std::max(gain, energy / (ceiling + noise) - 1);
                ceiling = std::min(ceiling, std::ranges::max(energies));
            }
            EXPECT_LT(gain, 0.02) << "seed " << seed << ", spin " << most_spin << ", masses " << mass_range;
        }
    }
}

TEST(JointEnergy, ACarPushesABarriersPoleAside) {
    for (const double speed : {2.0, 5.0, 15.0, 30.0}) {
        for (const auto& [thickness, mass] : {std::pair{0.1, 10.0}, {0.05, 3.0}, {0.2, 60.0}}) {
            SCOPED_TRACE(fmt::format("{} m/s, {} kg", speed, mass));
            Site site(fmt::format(
                          "[[vehicle]]\nname = 'car'\ntype = 'sedan'\nposition = [2.5, 0, -3]\nvelocity = [0, 0, {}]\n",
                          speed) +
                      body("pole", fmt::format("box = [4, {0}, {0}]", thickness), mass, {2, 0.6, 0}) +
                      joint("hinge", "pole", "position = [0, 0.6, 0]"));
            double turned = 0;
            for (int tick = 0; tick < 120; ++tick) {
                site.step();
                turned = std::max(turned, std::abs(degrees_about_y(site, "pole")));
                ASSERT_LT(length(site.velocity("car")), speed * 1.02);
                ASSERT_LT(length(site.velocity("pole")), speed * 2.5);
                // A blow in a tick's last substep moves the pole for that long before its joint answers.
                ASSERT_LT(widest_gap(site), 0.01 + speed / sim::Timing::kLeastSubstepRate);
            }
            EXPECT_GT(turned, 30);
            EXPECT_GT(site.velocity("car").z, speed * 0.4);
        }
    }
}

}  // namespace
}  // namespace crumple::content
