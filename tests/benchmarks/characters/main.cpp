// Times a crowd of walking characters and one of falling ragdolls, on one thread.

#include "tests/benchmarks/meters.h"
#include "tests/sim/characters/course.h"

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
    for (const char* detail : {"high", "medium", "low"}) crumple::content::time_ragdolls(detail);
}
