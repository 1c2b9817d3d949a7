#include "tests/benchmarks/rigid_bodies/scenes.h"

namespace crumple::sim::test {
namespace {

PlainBody fixed_box(Real3 position, Real3 size) { return {position, {{size}}, Motion::kStatic}; }
PlainScene on_ground(const std::string& name, int ticks, double size = 400) {
    return {name, ticks, {fixed_box({0, -1, 0}, {size, 2, size})}};
}
double rounded(double value) { return std::round(value * 1e4) / 1e4; }

// Cells of 1 m, with waves of these heights and rates.
PlainScene on_waves(const std::string& name, int ticks, int wide, int deep, Real3 waves) {
    PlainShape mesh;
    for (int x = 0; x <= wide; ++x) {
        for (int z = 0; z <= deep; ++z) {
            mesh.points.push_back(
                {x - wide / 2.0, rounded(waves.y * std::sin(waves.x * x) * std::sin(waves.z * z)), z - deep / 2.0});
            const int at = x * (deep + 1) + z;
            if (x < wide && z < deep)
                mesh.indices.insert(mesh.indices.end(), {at, at + 1, at + deep + 2, at, at + deep + 2, at + deep + 1});
        }
    }
    return {name, ticks, {{{}, {mesh}, Motion::kStatic}}};
}

PlainScene on_hills(const std::string& name) { return on_waves(name, 300, 100, 100, {0.25, 1.5, 0.2}); }

void add_pyramid(PlainScene& scene, int base, double x, double z) {
    for (int row = 0; row < base; ++row) {
        for (int i = 0; i < base - row; ++i)
            scene.bodies.push_back(
                {{x + i + (row + 1 - base) / 2.0, row + 0.5, z}, {{{1, 1, 1}}}, Motion::kDynamic, 100});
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
    for (const double side : {-4.5, 4.5}) scene.bodies.push_back(fixed_box({side, 10, 0}, {1, 20, 10}));
    for (const double side : {-4.5, 4.5}) scene.bodies.push_back(fixed_box({0, 10, side}, {10, 20, 1}));
    std::uint64_t seed = 1;
    const auto uniform = [&seed](double low, double high) {
        seed = seed * 6364136223846793005 + 1442695040888963407;
        return low + (high - low) * static_cast<double>(seed >> 40) / (1 << 24);
    };
    for (int index = 0; index < 2000; ++index) {
        const int layer = index / 100;
        PlainBody rock{.position = {0.7 * (index % 10) - 3.15, 0.5 + 0.7 * layer, 0.7 * (index / 10 % 10) - 3.15},
                       .shapes = {{}},
                       .density = 2400};
        const Real3 radii{uniform(0.15, 0.3), uniform(0.15, 0.3), uniform(0.15, 0.3)};
        for (int k = 0; k < 12; ++k) {
            const double y = 1 - (2 * k + 1) / 12.0;
            const double angle = 2.4 * k + uniform(-0.4, 0.4);
            const double ring = std::sqrt(1 - y * y);
            rock.shapes[0].points.push_back({rounded(radii.x * ring * std::cos(angle)), rounded(radii.y * y),
                                             rounded(radii.z * ring * std::sin(angle))});
        }
        scene.bodies.push_back(rock);
    }
    return scene;
}

// A hanging net of 2,500 balls and 4,900 ball joints.
PlainScene joint_grid() {
    constexpr std::size_t kSide = 50;
    PlainScene scene{"joint_grid", 100};
    for (std::size_t column = 0; column < kSide; ++column) {
        for (std::size_t row = 0; row < kSide; ++row) {
            const Real3 place{static_cast<double>(column), -static_cast<double>(row), 0};
            const std::size_t at = scene.bodies.size();
            scene.bodies.push_back({.position = place,
                                    .shapes = {{.radius = 0.4}},
                                    .motion = row > 0 ? Motion::kDynamic : Motion::kStatic,
                                    .is_in_group = true});
            if (row > 0) scene.joints.push_back({at - 1, at, place + Real3{0, 0.5, 0}});
        }
    }
    for (std::size_t at = kSide; at < scene.bodies.size(); ++at) {
        if (at % kSide > 0) scene.joints.push_back({at - kSide, at, scene.bodies[at].position - Real3{0.5, 0, 0}});
    }
    return scene;
}

// 1,280 copies of a hull of 32 points on a sphere fall into a heap.
PlainScene convex_pile() {
    const PlainShape hull{
        .points = {{-1.1477, -1.3772, -0.8866}, {0.8465, -0.1538, -1.8055},  {1.389, -1.1174, -0.9068},
                   {0.1944, 0.3897, 1.952},     {1.3209, 0.2223, -1.4852},   {-1.2108, 0.294, 1.5645},
                   {0.1532, -0.391, 1.9554},    {-1.857, -0.399, 0.6265},    {1.7805, -0.4905, 0.7677},
                   {0.3589, 1.1313, -1.6098},   {0.3691, -0.9837, -1.7018},  {-0.8638, -1.3035, 1.2469},
                   {0.8168, -1.499, 1.042},     {-1.9127, -0.1646, -0.5609}, {0.2191, 1.5676, 1.2225},
                   {0.7955, 1.4777, 1.0879},    {-1.1804, -1.3505, -0.8848}, {0.4158, -0.2083, 1.9452},
                   {-1.0428, -1.3986, 0.9781},  {1.6484, 0.5863, 0.969},     {1.4144, -0.0932, -1.411},
                   {-0.588, 1.053, -1.5954},    {0.1652, 1.2474, -1.5546},   {0.5789, 0.4646, 1.8571},
                   {1.1979, -1.1775, -1.0855},  {-1.2004, 1.3746, -0.8182},  {-0.1346, 1.4355, -1.386},
                   {-0.2724, -1.7081, -1.0042}, {-0.8195, 0.6002, 1.7228},   {-0.1187, 1.6795, 1.0794},
                   {1.5154, 1.248, 0.3823},     {-1.4357, 1.2829, 0.5411}}};
    PlainScene scene = on_ground("convex_pile", 300, 500);
    for (int y = 0; y < 20; ++y) {
        for (int x = 0; x < 8; ++x) {
            for (int z = 0; z < 8; ++z) scene.bodies.push_back({{4.0 * x - 16, 2 + 4.0 * y, 4.0 * z - 16}, {hull}});
        }
    }
    return scene;
}

// 2,197 small cubes tumble in a turning drum of 36 staves and 4 paddles.
PlainScene washer() {
    const auto stave = [](double inner, double outer, double first, double last) {
        PlainShape hull;
        for (const double z : {-6.0, 6.0}) {
            for (const double angle : {radians(10 * first), radians(10 * last)}) {
                for (const double radius : {inner, outer})
                    hull.points.push_back({rounded(radius * std::cos(angle)), rounded(radius * std::sin(angle)), z});
            }
        }
        return hull;
    };
    PlainScene scene = on_ground("washer", 400, 120);
    PlainBody drum{.position = {0, 13, 0}, .motion = Motion::kKinematic, .spin = {0, 0, 0.436}};
    for (int index = 0; index < 36; ++index) drum.shapes.push_back(stave(10, 11, index - 0.1, index + 1.1));
    for (int index = 0; index < 36; index += 9) drum.shapes.push_back(stave(8.5, 10, index, index + 1));
    scene.bodies.push_back(drum);
    for (int x = 0; x < 13; ++x) {
        for (int y = 0; y < 13; ++y) {
            for (int z = 0; z < 13; ++z)
                scene.bodies.push_back({{0.8 * x - 4.8, 0.8 * y + 7.2, 0.8 * z - 4.8}, {{{0.4, 0.4, 0.4}}}});
        }
    }
    return scene;
}

// 50 poles of 12 hulls each topple onto a wavy mesh of 60,000 triangles.
PlainScene logs_on_terrain() {
    PlainScene scene = on_waves("logs_on_terrain", 400, 150, 200, {0.314, 0.4, 0.628});
    std::vector<PlainShape> pole(12);
    for (int part = 0; part < 12; ++part) {
        const double radius = 0.75 * std::pow(0.95, part);
        for (const double y : {2.5 * part, 2.5 * part + 2.5}) {
            for (int corner = 0; corner < 6; ++corner)
                pole[part].points.push_back({rounded(radius * std::cos(radians(60 * corner))), y,
                                             rounded(radius * std::sin(radians(60 * corner)))});
        }
    }
    for (int index = 0; index < 50; ++index) {
        const double way = index % 2 == 0 ? 1 : -1;
        scene.bodies.push_back({.position = {0, 1, 3.0 * index - 70},
                                .shapes = pole,
                                .friction = 0.9,
                                .velocity = {-3 * way, 0, 0},
                                .spin = {0, 0, way * (0.25 + index / 200.0)}});
    }
    return scene;
}

// 1,024 different rocks roll down the hills of a mesh.
PlainScene hulls_on_hills() {
    PlainScene scene = on_hills("hulls_on_hills");
    Dice dice{{1}};
    for (int x = 0; x < 32; ++x) {
        for (int z = 0; z < 32; ++z) {
            PlainShape rock;
            for (int point = 0; point < 14; ++point) rock.points.push_back(dice.direction() * 0.6);
            scene.bodies.push_back({{2.5 * x - 40, 3, 2.5 * z - 40}, {rock}});
        }
    }
    return scene;
}

// 128 chains of ten boxes fall onto the same hills.
PlainScene chains_on_hills() {
    PlainScene scene = on_hills("chains_on_hills");
    for (int x = 0; x < 8; ++x) {
        for (int z = 0; z < 16; ++z) {
            for (int link = 0; link < 10; ++link) {
                const Real3 place{10.0 * x - 40 + 0.7 * link, 3, 5.0 * z - 40};
                if (link > 0)
                    scene.joints.push_back({scene.bodies.size() - 1, scene.bodies.size(), place - Real3{0.35, 0, 0}});
                scene.bodies.push_back({place, {{{0.6, 0.25, 0.25}}}});
            }
        }
    }
    return scene;
}

// 504 tables of five hulls each fall into a heap.
PlainScene table_heap() {
    const auto block = [](Real3 half, Real3 centre) {
        PlainShape hull;
        for (int corner = 0; corner < 8; ++corner)
            hull.points.push_back(centre + Real3{corner % 2 == 0 ? half.x : -half.x,
                                                 corner / 2 % 2 == 0 ? half.y : -half.y,
                                                 corner < 4 ? half.z : -half.z});
        return hull;
    };
    std::vector<PlainShape> table{block({0.6, 0.05, 0.4}, {0, 0.35, 0})};
    for (const double x : {-0.5, 0.5}) {
        for (const double z : {-0.3, 0.3}) table.push_back(block({0.06, 0.35, 0.06}, {x, -0.05, z}));
    }
    PlainScene scene = on_ground("table_heap", 300, 200);
    Dice dice{{2}};
    for (int y = 0; y < 14; ++y) {
        for (int x = 0; x < 6; ++x) {
            for (int z = 0; z < 6; ++z) {
                const Real3 place{1.7 * x + dice.between(-0.2, 0.2), 1 + 1.6 * y, 1.7 * z + dice.between(-0.3, 0.3)};
                scene.bodies.push_back({.position = place, .shapes = table, .spin = dice.within(2)});
            }
        }
    }
    return scene;
}

// 2,000 cubes, half a metre apart, that share one velocity.
PlainScene flying_cubes(const std::string& name, double speed) {
    PlainScene scene{name, 60};
    for (int x = 0; x < 20; ++x) {
        for (int y = 0; y < 10; ++y) {
            for (int z = 0; z < 10; ++z)
                scene.bodies.push_back({.position = {1.5 * x, 1.5 * y, 1.5 * z},
                                        .shapes = {{{1, 1, 1}}},
                                        .velocity = Real3{1, 0.3, 0.5} * speed});
        }
    }
    return scene;
}

}  // namespace

std::vector<PlainScene> benchmark_scenes() {
    return {large_pyramid(),
            many_pyramids(),
            rubble_pit(),
            convex_pile(),
            washer(),
            joint_grid(),
            logs_on_terrain(),
            hulls_on_hills(),
            chains_on_hills(),
            table_heap(),
            flying_cubes("slow_cubes", 1),
            flying_cubes("fast_cubes", 300)};
}

}  // namespace crumple::sim::test
