// Seeded levels and props of the ordinary kinds, checked for energy that appears, speed that vanishes, and bodies that
// end up in or under the ground. CRUMPLE_SEEDS sets how many levels each test makes.
#include <cstdlib>

#include <gtest/gtest.h>

#include "sim/core/world_core.h"
#include "tests/sim/support/tracks.h"

namespace crumple::sim::test {
namespace {

int level_count() {
    const char* wanted = std::getenv("CRUMPLE_SEEDS");
    return wanted != nullptr ? std::stoi(wanted) : 40;
}

// Waves that lie between heights of 0 and 4 m, built in one of three ways.
struct RandomGround {
    RandomGround(Dice& dice, SceneMaker& maker, double steepest, double friction)
        : rate_x(dice.between(0.05, 0.5)),
          rate_z(dice.between(0.05, 0.5)),
          amplitude(std::min(2.0, dice.between(0, steepest) / std::max(rate_x, rate_z))) {
        const auto cells = static_cast<std::uint32_t>(dice.scale(40, 100));
        const auto height = [this](double x, double z) { return height_at(x, z); };
        MeshDef mesh = grid(kSize, cells, height);
        const double choice = dice.between(0, 3);
        if (choice < 1) {
            maker.add_static(terrain(kSize, cells, 4, height), {.friction = friction});
            return;
        }
        if (choice < 2) {
            // Two bodies, which meet along a ragged line.
            MeshDef rest = mesh;
            const auto half = static_cast<std::ptrdiff_t>(mesh.indices.size() / 6 * 3);
            rest.indices.erase(rest.indices.begin(), rest.indices.begin() + half);
            mesh.indices.resize(half);
            maker.add_static(rest, {.friction = friction});
        }
        maker.add_static(mesh, {.friction = friction});
    }

    double height_at(double x, double z) const { return 2 + amplitude * std::sin(rate_x * x) * std::cos(rate_z * z); }

    static constexpr double kSize = 50;
    double rate_x, rate_z, amplitude;
};

ShapeDef random_prop(Dice& dice, double size) {
    const auto part = [&] { return size * dice.between(0.25, 1); };
    const CompoundDef bench{{{box({2 * size, size / 4, size})},
                             {box({size / 4, size, size}), exact<Length>({-0.8 * size, -size / 2, 0})},
                             {cylinder(size / 4, size), exact<Length>({0.7 * size, -size / 2, 0})}}};
    const std::vector<ShapeDef> props{ball(part()),
                                      capsule(part() / 2, part()),
                                      cylinder(part(), part()),
                                      box({2 * part(), part(), part() / 2}),
                                      rock(dice, size, 14),
                                      bench};
    return props[static_cast<std::size_t>(dice.between(0, 5.999))];
}

// In joules, with the height counted from 0.
double energy_of(const Body& body) {
    const Real3 spin = real(unrotate(body.principal_axes(), body.angular_velocity));
    const double speed = real(body.velocity).norm();
    return real(body.mass.mass) * (speed * speed / 2 + 9.81 * real(body.centre.y)) +
           real(body.mass.inertia).dot({spin.x * spin.x, spin.y * spin.y, spin.z * spin.z}) / 2;
}

std::vector<const Body*> props_of(const World& world) {
    std::vector<const Body*> props;
    for (const auto& [id, record] : world.structure().bodies()) {
        if (world.core().dynamics().body(id).is_dynamic()) props.push_back(&world.core().dynamics().body(id));
    }
    return props;
}

// How far the lowest corner of any piece is over the triangles, while that is within the level.
double clearance_of(const World& world, const Body& body) {
    double least = 1e9;
    body.shape->for_each_piece([&](const ConvexView& piece, PartIndex, std::uint32_t) {
        for (const Offset& vertex : piece.vertices) {
            WorldPoint above = body.pose().to_world(vertex);
            const double height = real(std::exchange(above.y, Coordinate::of(10)));
            const auto hit = world.core().dynamics().cast_ray(above, -kAxisY, 11_m, {{.mask = 1}});
            if (hit)
                least =
                    std::min(least, (height - real(hit->point.y)) * std::abs(real(hit->normal.y)) - real(piece.radius));
        }
    });
    return least;
}

TEST(RandomLevels, MakeNoEnergyAndLetNothingIntoTheGround) {
    for (int seed = 0; seed < level_count(); ++seed) {
        Dice dice{{static_cast<std::uint64_t>(1000 + seed)}};
        SceneMaker maker;
        const RandomGround ground(dice, maker, 0.7, dice.between(0, 1));
        for (int index = 0; index < 9; ++index) {
            const Real3 place{3.0 * (index % 3 - 1), 5.5, static_cast<double>(index - index % 3 - 3)};
            const EntityId prop =
                maker.add(random_prop(dice, dice.scale(0.1, 1)),
                          {.position = place,
                           .rotation = dice.rotation(),
                           .velocity = dice.within(dice.scale(0.5, 6)) - Real3{0, dice.scale(0.1, 25), 0},
                           .spin = dice.within(dice.scale(0.5, 15)),
                           .density = dice.scale(300, 3000),
                           .restitution = index % 3 == 0 ? 0.4 : 0});
            maker.traits(prop).filter.layers = 2;
        }
        World world(maker.scene);
        double lowest_energy = 1e18;
        for (int tick = 0; tick < 150; ++tick) {
            checked_step(world, {});
            double energy = 0, mass = 0;
            for (const Body* body : props_of(world)) {
                energy += energy_of(*body);
                mass += real(body->mass.mass);
                const bool is_inside = std::max(std::abs(real(body->centre.x)), std::abs(real(body->centre.z))) < 22;
                if (!is_inside || tick % 10 != 9) continue;
                const double stray =
                    (real(body->velocity).norm() + real(body->angular_velocity).norm() * real(body->build.radius)) / 60;
                ASSERT_GT(clearance_of(world, *body), -0.01 - stray / 2)
                    << "seed " << seed << ", tick " << tick << ", body " << slot_of(body->id);
            }
            // Being lifted out of the ground after a blow is worth a few centimetres of height.
            ASSERT_LT((energy - lowest_energy) / mass, 9.81 * 0.05) << "seed " << seed << ", tick " << tick;
            lowest_energy = std::min(lowest_energy, energy);
        }
    }
}

TEST(RandomLevels, NothingThinGainsEnergyOrSlipsThrough) {
    const std::vector<ShapeDef> props{box({0.1, 0.02, 3}),  box({0.1, 0.1, 3}), box({1, 0.006, 1}),
                                      box({1, 0.002, 0.5}), capsule(0.01, 2),   cylinder(0.15, 0.004)};
    for (int seed = 0; seed < 3 * level_count(); ++seed) {
        Dice dice{{static_cast<std::uint64_t>(3000 + seed)}};
        SceneMaker maker;
        const auto height = [](double, double) { return 2.0; };
        const int floor = seed / 6 % 3;
        if (floor == 0) maker.add_static(box({200, 4, 200}));
        if (floor == 1) maker.add_static(grid(200, 24, height));
        if (floor == 2) maker.add_static(terrain(200, 200, 4, height));
        maker.add(props[seed % 6], {.position = {dice.between(-2, 2), 5, dice.between(-2, 2)},
                                    .rotation = dice.rotation(),
                                    .velocity = {0, -dice.scale(1, 60), 0},
                                    .density = 600});
        World world(maker.scene);
        const Body& body = *props_of(world).front();
        const double first_energy = energy_of(body);
        for (int tick = 0; tick < 120; ++tick) {
            world.step();
            if (energy_of(body) < 1.02 * first_energy && real(body.centre.y) > 1.9) continue;
            ADD_FAILURE() << "seed " << seed << ", tick " << tick << ": " << energy_of(body) / first_energy
                          << " times the energy, at " << real(body.centre.y);
            break;
        }
    }
}

// With no friction, and slopes of under 6 degrees, only a snag could turn a prop by much in a tick.
TEST(RandomLevels, TakeNoSpeedFromWhatSlidesOverThem) {
    for (int seed = 0; seed < 4 * level_count(); ++seed) {
        Dice dice{{static_cast<std::uint64_t>(2000 + seed)}};
        SceneMaker maker;
        const RandomGround ground(dice, maker, 0.1, 0);
        const double size = dice.scale(0.1, 1), speed = dice.scale(5, 50), heading = dice.between(-0.5, 0.5);
        const Real3 forward{std::sin(heading), 0, std::cos(heading)};
        const Real3 start = forward * -15;
        const EntityId prop = maker.add(
            random_prop(dice, size), {.position = start + Real3{0, ground.height_at(start.x, start.z) + 1.2 * size, 0},
                                      .velocity = forward * speed});
        World world(maker.scene);
        for (int tick = 0; tick < 60 * 30 / speed; ++tick) {
            const Real3 before = motion_of(world, prop).velocity;
            world.step();
            const Real3 change = motion_of(world, prop).velocity - before;
            // A push along a normal changes the level speed by the slope times what it changes the upward speed.
            ASSERT_LT(std::hypot(change.x, change.z), 0.16 * std::abs(change.y + 9.81 / 60) + 0.01)
                << "seed " << seed << ", tick " << tick;
        }
    }
}

}  // namespace
}  // namespace crumple::sim::test
