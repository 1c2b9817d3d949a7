// Times a crowd of walking characters, one character on fine meshes, and a crowd of falling ragdolls, on one thread.

#include "tests/benchmarks/meters.h"
#include "tests/sim/characters/fine_ground.h"

namespace crumple::content {
namespace {

constexpr int kWalkers = 200;

std::string crowd(int count, std::string_view keys) {
    std::string scene = ground();
    for (int index = 0; index < count; ++index) {
        const int row = index / 15;
        scene += walker(fmt::format("position = [{}, 0, {}]\n{}", index % 15 * 3, row * 3, keys),
                        fmt::format("person{}", index));
    }
    return scene;
}

double milliseconds_a_tick(Course& course, double seconds) {
    course.checks_each_step = false;
    return testing::milliseconds([&] { course.run(seconds); }) / (seconds * course.scene.settings.tick_rate);
}

/// Each second, each of 200 takes another way.
double milliseconds_of_walking(Course& course, double speed) {
    constexpr int kTurns = 10;
    double total = 0;
    for (int turn = 0; turn < kTurns; ++turn) {
        for (int index = 0; index < kWalkers; ++index) {
            const double angle = index + turn * 2.4;
            const auto velocity = from_double<sim::Speed>(Vec3d{std::cos(angle), 0, std::sin(angle)} * speed);
            course.send(sim::CharacterCommand{sim::Walk{course.entity(fmt::format("person{}", index)), {velocity}}});
        }
        total += milliseconds_a_tick(course, 1);
    }
    return total / kTurns;
}

/// One mesh: rolling ground in cells of 1 m, with 100 kerbs and walls.
sim::MeshDef mesh_level() {
    constexpr std::uint32_t kLines = 81;
    sim::MeshDef mesh;
    const auto add = [&](Vec3d point) { mesh.vertices.push_back(from_double<sim::Length>(point)); };
    const auto quad = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
        mesh.indices.insert(mesh.indices.end(), {a, b, c, a, c, d});
    };
    for (std::uint32_t at = 0; at < kLines * kLines; ++at) {
        const std::uint32_t row = at / kLines;
        const double x = at % kLines - 20.0;
        const double z = row - 20.0;
        add({x, 0.25 * std::sin(x / 3) * std::cos(z / 4) - 0.25, z});
        if (row > 0 && at % kLines > 0) quad(at, at - kLines, at - kLines - 1, at - 1);
    }
    for (int index = 0; index < 100; ++index) {
        const int row = index / 10;
        const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
        for (const double y : {-1.0, index % 2 == 0 ? 0.0 : 2.0}) {
            for (const auto& [x, z] : {std::pair{-1.0, -0.5}, {-1.0, 0.5}, {1.0, 0.5}, {1.0, -0.5}})
                add({index % 10 * 4.5 + 1.5 + x, y, row * 6 + 1.5 + z});
        }
        quad(first + 4, first + 5, first + 6, first + 7);
        for (std::uint32_t side = 0; side < 4; ++side)
            quad(first + side, first + (side + 1) % 4, first + 4 + (side + 1) % 4, first + 4 + side);
    }
    return mesh;
}

void time_mesh_level() {
    sim::Scene scene = load_text(crowd(kWalkers, "")).scene;
    sim::EntityDef& level = *std::ranges::find(scene.entities, "ground", &sim::EntityDef::name);
    level.placement = {};
    scene.assets[static_cast<std::size_t>(level.kind.get<sim::BodyDef>().shape)] = {sim::ShapeDef(mesh_level())};
    Course course(std::move(scene));
    fmt::print("| 200 characters walking on a mesh level of 13,800 triangles | {:.2f} ms a tick |\n",
               milliseconds_of_walking(course, 3));
}

void time_walking() {
    std::string scene = crowd(kWalkers, "");
    for (int index = 0; index < 100; ++index) {
        const int row = index / 10;
        const double height = index % 2 == 0 ? 0.2 : 2;
        scene +=
            block(fmt::format("block{}", index), {2, height, 1}, {index % 10 * 4.5 + 1.5, height / 2, row * 4.5 + 1.5});
    }
    Course course(scene);
    fmt::print("| 200 characters walking among 100 steps and walls | {:.2f} ms a tick |\n",
               milliseconds_of_walking(course, 2));
}

void time_fine_ground(std::string_view what, const FineGround& ground) {
    constexpr int kLaps = 4;
    Course course(ground.scene(ground.has_wall ? 0.45 : 0));
    course.run(0.5);
    double total = 0;
    for (int lap = 0; lap < kLaps; ++lap) {
        course.walk(ground.turned({ground.has_wall ? 1.0 : 0.0, 0, lap % 2 == 0 ? 2.5 : -2.5}));
        total += milliseconds_a_tick(course, 1);
    }
    fmt::print("| One character {}, in 1 cm triangles | {:.3f} ms a tick |\n", what, total / kLaps);
}

void time_fine_grounds() {
    time_fine_ground("on a flat mesh", {});
    time_fine_ground("on a bumpy mesh", {.bumps = 0.005});
    time_fine_ground("on a sloping mesh", {.slope = 0.5});
    time_fine_ground("on a flat height field", {.is_height_field = true});
    time_fine_ground("on a bumpy height field", {.bumps = 0.005, .is_height_field = true});
    time_fine_ground("on a sloping height field", {.slope = 0.5, .is_height_field = true});
    time_fine_ground("along a flat wall", {.has_wall = true});
    time_fine_ground("along a bumpy wall", {.bumps = 0.005, .has_wall = true});
    time_fine_ground("along a flat wall at 30 degrees to its mesh's axes", {.turn = 30, .has_wall = true});
    time_fine_ground("along a cliff of a height field", {.has_wall = true, .is_height_field = true});
}

void time_ragdolls(std::string_view detail) {
    constexpr int kPeople = 50;
    Course course("[world]\nsleep = false\n" + crowd(kPeople, fmt::format("detail = '{}'", detail)));
    for (int index = 0; index < kPeople; ++index)
        course.send(sim::CharacterCommand{sim::Ragdoll{course.entity(fmt::format("person{}", index))}});
    fmt::print("| 50 awake ragdolls at {} detail, falling and lying | {:.2f} ms a tick |\n", detail,
               milliseconds_a_tick(course, 3));
}

}  // namespace
}  // namespace crumple::content

int main() {
    crumple::content::time_mesh_level();
    crumple::content::time_walking();
    crumple::content::time_fine_grounds();
    for (const char* detail : {"high", "medium", "low"}) crumple::content::time_ragdolls(detail);
}
