// Measures heavy ticks, and how cost grows with the number of bodies, on one thread. It prints a Markdown table.
// Usage: load_benchmark [cars] [collapse] [growth] [sleepers]
#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include <fmt/core.h>

#include "tests/benchmarks/meters.h"
#include "tests/support/scripted_world.h"

namespace crumple::testing {
namespace {

constexpr std::string_view kGround =
    "[[body]]\nname = 'ground'\nmotion = 'static'\nshape.box = [4000, 2, 4000]\nposition = [0, -1, 0]\nfriction = 1\n";

struct Cost {
    double mean = 0;
    double longest = 0;
    std::size_t fewest_awake = SIZE_MAX;
    std::size_t most_awake = 0;
};

Cost run(sim::World& world, const sim::Scene& scene, int ticks) {
    Cost cost;
    for (int tick = 0; tick < ticks; ++tick) {
        const std::vector<sim::Command> commands = commands_at(scene, world.tick());
        const double taken = milliseconds([&] {
            world.step(commands);
            static_cast<void>(world.hash());
        });
        cost.mean += taken / ticks;
        cost.longest = std::max(cost.longest, taken);
        cost.fewest_awake = std::min(cost.fewest_awake, world.statistics().awake_bodies);
        cost.most_awake = std::max(cost.most_awake, world.statistics().awake_bodies);
    }
    return cost;
}

// Twenty walls are taken apart, and the cars drive into their rubble from all sides.
void cars_among_pieces() {
    std::string text = fmt::format("[world]\nsleep = false\n{}", kGround);
    for (int wall = 0; wall < 20; ++wall) {
        const int x = wall % 4 * 8 - 12;
        const int z = wall / 4 * 6 - 12;
        text += fmt::format(
            "[[breakable]]\nname = 'wall{}'\nshape.box = [5, 2, 0.3]\nposition = [{}, 1, {}]\nfracture.pieces = 53\n",
            wall, x, z);
        text += fmt::format(
            "[[command]]\ntick = 0\nexplode = {{ position = [{}, 1, {}], inner_radius = 3, outer_radius = 3.1, impulse "
            "= 1200 }}\n",
            x, z - 1);
    }
    for (int car = 0; car < 16; ++car) {
        const double angle = car * std::numbers::pi / 8;
        text += fmt::format(
            "[[vehicle]]\nname = 'car{0}'\ntype = 'sedan'\nposition = [{1}, 0, {2}]\nrotation = [0, {3}, 0]\n"
            "[[command]]\ntick = 0\ndrive = {{ target = 'car{0}', throttle = 1, steer = 0.05 }}\n",
            car, -30 * std::sin(angle), -30 * std::cos(angle), car * 22.5);
    }
    const sim::Scene scene = load_text(text).scene;
    sim::World world(scene);
    run(world, scene, 120);
    const Cost cost = run(world, scene, 480);
    fmt::print("| 16 cars among rubble, at least {} bodies awake | {:.2f} ms a tick |\n", cost.fewest_awake, cost.mean);
}

// Four storeys, of which a blast takes the lowest. With floors, most pieces are concave and have several hulls.
void collapse() {
    for (const bool has_floors : {false, true}) {
        std::string parts;
        const auto add_box = [&](std::string_view size, double x, double y, double z) {
            parts += fmt::format("{{ box = [{}], position = [{}, {}, {}] }},", size, x, y, z);
        };
        for (const double side : {-4.85, 4.85}) {
            add_box("10, 12, 0.3", 0, 6, side);
            add_box("0.3, 12, 9.4", side, 6, 0);
        }
        for (int storey = 1; has_floors && storey <= 4; ++storey) add_box("9.4, 0.3, 9.4", 0, 3 * storey - 0.15, 0);
        const sim::Scene scene = load_text(fmt::format(R"({}
            [[breakable]]
            name = 'house'
            fracture.pieces = 1000
            shape.compound = [{}]
            [[command]]
            tick = 10
            explode = {{ position = [0, 1.2, 0], inner_radius = 7, outer_radius = 8, impulse = 1500 }})",
                                                       kGround, parts))
                                     .scene;
        sim::World world(scene);
        const Cost cost = run(world, scene, 600);
        fmt::print(
            "| A building of 1,000 pieces, {} floors, collapses into {} bodies | {:.2f} ms a tick, {:.1f} ms at most "
            "|\n",
            has_floors ? "with" : "without", cost.most_awake, cost.mean, cost.longest);
    }
}

/// Stacks of `height` cubes on a grid.
sim::Scene cubes(int count, int height, bool sleep) {
    sim::Scene scene = load_text(fmt::format("{}[[body]]\nname = 'unit'\nshape.box = [1, 1, 1]\n", kGround)).scene;
    scene.settings.sleep = sleep;
    const sim::EntityDef unit = scene.entities.back();
    scene.entities.pop_back();
    for (int index = 0; index < count; ++index) {
        sim::EntityDef& cube = scene.entities.emplace_back(unit);
        cube.name = fmt::format("cube{}", index);
        const int stack = index / height;
        cube.placement.pose.position = {sim::Coordinate::of(stack % 320 * 2),
                                        sim::Coordinate::of(index % height * 2 + 1, 2),
                                        sim::Coordinate::of(stack / 320 * 2)};
    }
    return scene;
}

void growth() {
    for (const int count : {2'000, 20'000}) {
        const sim::Scene scene = cubes(count, 5, false);
        const std::size_t before = bytes_in_use();
        sim::World world(scene);
        run(world, scene, 20);
        const Cost cost = run(world, scene, 2'000'000 / count);
        fmt::print("| {} awake cubes in stacks of five | {:.2f} ms a tick, {:.1f} MB |\n", count, cost.mean,
                   static_cast<double>(bytes_in_use() - before) / 1e6);
    }
}

void sleepers() {
    const sim::Scene scene = cubes(100'000, 1, true);
    sim::World world(scene);
    while (world.tick() == 0 || world.statistics().awake_bodies > 0) world.step();
    fmt::print("| 100,000 sleeping cubes | {:.4f} ms a tick |\n", run(world, scene, 1'000).mean);
}

}  // namespace
}  // namespace crumple::testing

int main(int count, char** arguments) {
    using namespace crumple::testing;
    const std::set<std::string> wanted(arguments + 1, arguments + count);
    fmt::print("| Case | Result |\n|---|---|\n");
    for (const auto& [name, measure] : {std::pair{"growth", &growth},
                                        {"cars", &cars_among_pieces},
                                        {"collapse", &collapse},
                                        {"sleepers", &sleepers}}) {
        if (wanted.empty() || wanted.contains(name)) measure();
    }
}
