// Times a crowd of walking characters, one character on fine meshes, and a crowd of falling ragdolls, on one thread.

#include "tests/benchmarks/meters.h"
#include "tests/sim/characters/fine_ground.h"

namespace crumple::content {
namespace {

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

void time_walking() {
    constexpr int kPeople = 200;
    constexpr int kTurns = 10;
    std::string scene = crowd(kPeople, "");
    for (int index = 0; index < 100; ++index) {
        const int row = index / 10;
        const double height = index % 2 == 0 ? 0.2 : 2;
        scene +=
            block(fmt::format("block{}", index), {2, height, 1}, {index % 10 * 4.5 + 1.5, height / 2, row * 4.5 + 1.5});
    }
    Course course(scene);
    double total = 0;
    for (int turn = 0; turn < kTurns; ++turn) {
        for (int index = 0; index < kPeople; ++index) {
            const double angle = index + turn * 2.4;
            const auto velocity = from_double<sim::Speed>(Vec3d{std::cos(angle), 0, std::sin(angle)} * 2);
            course.send(sim::CharacterCommand{sim::Walk{course.entity(fmt::format("person{}", index)), {velocity}}});
        }
        total += milliseconds_a_tick(course, 1);
    }
    fmt::print("| 200 characters walking among 100 steps and walls | {:.2f} ms a tick |\n", total / kTurns);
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
    crumple::content::time_walking();
    crumple::content::time_fine_grounds();
    for (const char* detail : {"high", "medium", "low"}) crumple::content::time_ragdolls(detail);
}
