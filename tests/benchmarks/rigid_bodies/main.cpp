// Times the rigid-body scenes in Crumple and in Bullet, and prints a Markdown table.
// Usage: rigid_body_benchmark [SCENE] [--no-peer] [--once]
#include <algorithm>
#include <cstdio>
#include <set>

#include "tests/benchmarks/rigid_bodies/scenes.h"
#include "tests/benchmarks/rigid_bodies/stopwatch.h"
#include "tests/sim/support/scene_maker.h"

namespace crumple::sim::test {
namespace {

Measurement run_in_crumple(const PlainScene& plain, const Execution& execution) {
    SceneMaker maker;
    maker.set_gravity({0, -PlainScene::kGravity, 0});
    maker.scene.settings.sleep = false;
    EntityId last{};
    for (const PlainBody& body : plain.bodies) {
        HullDef hull;
        for (const Real3& point : body.points) hull.points.push_back(exact<Length>(point));
        last = maker.add(hull.points.empty() ? ShapeDef{box(body.size)} : ShapeDef{hull},
                         {.position = body.position,
                          .motion = body.density > 0 ? Motion::kDynamic : Motion::kStatic,
                          .density = body.density,
                          .friction = PlainScene::kFriction});
    }
    World world(maker.scene, execution);
    const double time = milliseconds_per_step(plain.ticks, [&] {
        world.step();
        static_cast<void>(world.hash());
    });
    return {time, motion_of(world, last).position.y};
}

template <class Run>
Measurement median(int runs, Run run) {
    std::vector<Measurement> all(runs);
    std::ranges::generate(all, run);
    std::ranges::sort(all, {}, &Measurement::milliseconds_per_tick);
    return all[all.size() / 2];
}

void report(const PlainScene& scene, int runs, bool with_peer) {
    const Measurement bullet = with_peer ? median(runs, [&] { return run_in_bullet(scene); }) : Measurement{};
    const auto print = [&](const std::string& engine, const Measurement& result) {
        std::printf("| `%s` | %s | %.2f | %.2f | %.2f |\n", scene.name.c_str(), engine.c_str(),
                    result.milliseconds_per_tick,
                    with_peer ? result.milliseconds_per_tick / bullet.milliseconds_per_tick : 0, result.last_height);
        std::fflush(stdout);
    };
    if (with_peer) print("Bullet", bullet);
    std::vector<Execution> executions{{}};
    if (runs > 1)
        executions.insert(executions.end(), {{2}, {1, Simd::kUpTo8Lanes}, {1, Simd::kUpTo4Lanes}, {1, Simd::kScalar}});
    std::set<std::string> done;
    for (const Execution& execution : executions) {
        const std::string engine =
            "Crumple, " + std::string(instruction_set(execution.simd)) + (execution.threads > 1 ? ", 2 threads" : "");
        if (done.insert(engine).second) print(engine, median(runs, [&] { return run_in_crumple(scene, execution); }));
    }
}

}  // namespace
}  // namespace crumple::sim::test

int main(int count, char** arguments) {
    using namespace crumple::sim::test;
    std::set<std::string> words(arguments + 1, arguments + count);
    const bool with_peer = words.erase("--no-peer") == 0;
    const int runs = words.erase("--once") == 0 ? 3 : 1;
    std::puts("| Scene | Engine | ms a tick | Share of Bullet's | Top body's height (m) |\n|---|---|---|---|---|");
    int reported = 0;
    for (const PlainScene& scene : benchmark_scenes()) {
        if (!words.empty() && !words.contains(scene.name)) continue;
        report(scene, runs, with_peer);
        ++reported;
    }
    if (reported == 0) std::fputs("The scenes are large_pyramid, many_pyramids and rubble_pit.\n", stderr);
    return reported == 0 ? 2 : 0;
}
