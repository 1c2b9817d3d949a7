#include "tests/benchmarks/rigid_bodies/scenes.h"

namespace crumple::sim::test {
namespace {

PlainScene on_ground(const std::string& name, int ticks) { return {name, ticks, {{{0, -1, 0}, {400, 2, 400}}}}; }

void add_pyramid(PlainScene& scene, int base, double x, double z) {
    for (int row = 0; row < base; ++row) {
        for (int i = 0; i < base - row; ++i)
            scene.bodies.push_back({{x + i + (row + 1 - base) / 2.0, row + 0.5, z}, {1, 1, 1}, {}, 100});
    }
}

// 5,050 cubes in one island.
PlainScene large_pyramid() {
    PlainScene scene = on_ground("large_pyramid", 200);
    add_pyramid(scene, 100, 0, 0);
    return scene;
}

// 10,780 cubes in 196 islands.
PlainScene many_pyramids() {
    PlainScene scene = on_ground("many_pyramids", 100);
    for (int i = 0; i < 14; ++i) {
        for (int j = 0; j < 14; ++j) add_pyramid(scene, 10, 11 * i - 71.5, 11 * j - 71.5);
    }
    return scene;
}

// 2,000 different hulls of 12 vertices, poured into a pit that is 8 m wide.
PlainScene rubble_pit() {
    PlainScene scene = on_ground("rubble_pit", 300);
    for (const double side : {-4.5, 4.5}) scene.bodies.push_back({{side, 10, 0}, {1, 20, 10}});
    for (const double side : {-4.5, 4.5}) scene.bodies.push_back({{0, 10, side}, {10, 20, 1}});
    std::uint64_t seed = 1;
    const auto uniform = [&seed](double low, double high) {
        seed = seed * 6364136223846793005 + 1442695040888963407;
        return low + (high - low) * static_cast<double>(seed >> 40) / (1 << 24);
    };
    const auto rounded = [](double value) { return std::round(value * 1e4) / 1e4; };
    for (int index = 0; index < 2000; ++index) {
        const int layer = index / 100;
        PlainBody rock{.position = {0.7 * (index % 10) - 3.15, 0.5 + 0.7 * layer, 0.7 * (index / 10 % 10) - 3.15},
                       .density = 2400};
        const Real3 radii{uniform(0.15, 0.3), uniform(0.15, 0.3), uniform(0.15, 0.3)};
        for (int k = 0; k < 12; ++k) {
            const double y = 1 - (2 * k + 1) / 12.0;
            const double angle = 2.4 * k + uniform(-0.4, 0.4);
            const double ring = std::sqrt(1 - y * y);
            rock.points.push_back({rounded(radii.x * ring * std::cos(angle)), rounded(radii.y * y),
                                   rounded(radii.z * ring * std::sin(angle))});
        }
        scene.bodies.push_back(rock);
    }
    return scene;
}

}  // namespace

std::vector<PlainScene> benchmark_scenes() { return {large_pyramid(), many_pyramids(), rubble_pit()}; }

}  // namespace crumple::sim::test
