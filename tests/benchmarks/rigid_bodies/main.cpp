// Times the rigid-body scenes in Crumple and in Bullet, and prints a Markdown table.
// Usage: rigid_body_benchmark [SCENE] [--no-peer] [--once] [--plot=FILE.svg]
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <functional>
#include <set>

#include "sim/dynamics/tick_stage.h"
#include "tests/benchmarks/rigid_bodies/bar_chart.h"
#include "tests/benchmarks/rigid_bodies/scenes.h"
#include "tests/benchmarks/rigid_bodies/stopwatch.h"
#include "tests/sim/support/scene_maker.h"

namespace crumple::sim::test {
namespace {

class SharedWorkTimer final : public StageObserver {
public:
    void begin_shared_work() override { start_ = std::chrono::steady_clock::now(); }
    void end_shared_work() override { total += std::chrono::steady_clock::now() - start_; }

    std::chrono::duration<double, std::milli> total{};

private:
    std::chrono::steady_clock::time_point start_;
};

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
    SharedWorkTimer shared;
    World world(maker.scene, execution);
    world.set_observer(shared);
    const double time = milliseconds_per_step(plain.ticks, [&] {
        world.step();
        static_cast<void>(world.hash());
    });
    return {time, motion_of(world, last).position.y, 1 - shared.total.count() / plain.ticks / time};
}

struct Contender {
    std::string name;
    std::function<Measurement()> run;
    std::vector<Measurement> results;
};

std::vector<Contender> contenders(const PlainScene& scene, bool with_peer, bool with_variants) {
    std::vector<Contender> all;
    if (with_peer) all.push_back({"Bullet", [&scene] { return run_in_bullet(scene); }});
    std::vector<Execution> executions{{}};
    if (with_variants)
        executions.insert(executions.end(), {{2}, {1, Simd::kUpTo8Lanes}, {1, Simd::kUpTo4Lanes}, {1, Simd::kScalar}});
    for (const Execution& execution : executions) {
        const std::string name =
            "Crumple, " + std::string(instruction_set(execution.simd)) + (execution.threads > 1 ? ", 2 threads" : "");
        if (std::ranges::count(all, name, &Contender::name) == 0)
            all.push_back({name, [&scene, execution] { return run_in_crumple(scene, execution); }});
    }
    return all;
}

/// The engines take turns, so that a slow spell of the machine falls on all of them.
BarGroup report(const PlainScene& scene, int runs, bool with_peer) {
    std::vector<Contender> all = contenders(scene, with_peer, runs > 1);
    for (int turn = 0; turn < runs; ++turn) {
        for (Contender& contender : all) contender.results.push_back(contender.run());
    }
    BarGroup medians{scene.name};
    for (Contender& contender : all) {
        std::ranges::sort(contender.results, {}, &Measurement::milliseconds_per_tick);
        const Measurement& median = contender.results[contender.results.size() / 2];
        medians.bars.push_back({contender.name, median.milliseconds_per_tick});
        std::printf("| `%s` | %s | %.2f | %.2f | %.2f | %.0f%% |\n", scene.name.c_str(), contender.name.c_str(),
                    median.milliseconds_per_tick,
                    with_peer ? median.milliseconds_per_tick / medians.bars.front().value : 0, median.last_height,
                    100 * median.serial_share);
    }
    std::fflush(stdout);
    return medians;
}

}  // namespace
}  // namespace crumple::sim::test

int main(int count, char** arguments) {
    using namespace crumple::sim::test;
    std::set<std::string> words(arguments + 1, arguments + count);
    const bool with_peer = words.erase("--no-peer") == 0;
    const int runs = words.erase("--once") == 0 ? 3 : 1;
    std::string plot;
    if (const auto option = words.lower_bound("--plot="); option != words.end() && option->starts_with("--plot="))
        plot = words.extract(option).value().substr(std::string_view("--plot=").size());
    std::puts(
        "| Scene | Engine | ms a tick | Share of Bullet's | Top body's height (m) | Serial "
        "|\n|---|---|---|---|---|---|");
    std::vector<BarGroup> groups;
    for (const PlainScene& scene : benchmark_scenes()) {
        if (words.empty() || words.contains(scene.name)) groups.push_back(report(scene, runs, with_peer));
    }
    if (groups.empty()) {
        std::fputs("The scenes are large_pyramid, many_pyramids and rubble_pit.\n", stderr);
        return 2;
    }
    if (!plot.empty() && !(std::ofstream(plot) << bar_chart(groups, "ms a tick"))) {
        std::fprintf(stderr, "%s: cannot be written\n", plot.c_str());
        return 2;
    }
    return 0;
}
