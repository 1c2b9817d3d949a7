// Times the rigid-body scenes in Crumple and in Bullet, and prints a Markdown table.
// Usage: rigid_body_benchmark [SCENE] [--no-peer] [--once] [--threads=N] [--plot=FILE.svg]
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <functional>
#include <set>

#include "sim/core/world_core.h"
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

std::vector<Offset> exact_points(const PlainShape& plain) {
    std::vector<Offset> points;
    points.reserve(plain.points.size());
    for (const Real3& point : plain.points) points.push_back(exact<Length>(point));
    return points;
}

ShapeDef shape_from(const std::vector<PlainShape>& plain) {
    if (plain.size() > 1) {
        CompoundDef compound;
        for (const PlainShape& hull : plain) compound.children.push_back({HullDef{exact_points(hull)}});
        return compound;
    }
    if (plain[0].size.x > 0) return box(plain[0].size);
    if (plain[0].radius > 0) return ball(plain[0].radius);
    if (plain[0].indices.empty()) return HullDef{exact_points(plain[0])};
    return MeshDef{exact_points(plain[0]), {plain[0].indices.begin(), plain[0].indices.end()}};
}

Scene scene_from(const PlainScene& plain) {
    SceneMaker maker;
    maker.set_gravity({0, -PlainScene::kGravity, 0});
    maker.scene.settings.sleep = false;
    std::vector<Asset>& assets = maker.scene.assets;
    for (const PlainBody& body : plain.bodies) {
        const EntityId entity = maker.add(shape_from(body.shapes), {.position = body.position,
                                                                    .velocity = body.velocity,
                                                                    .spin = body.spin,
                                                                    .motion = body.motion,
                                                                    .density = body.density,
                                                                    .friction = body.friction});
        maker.traits(entity).filter.group = body.is_in_group ? 1 : 0;
        // Bodies share a shape, as they do when a scene file is read.
        if (assets.size() < 2 || assets.back() != assets[assets.size() - 2]) continue;
        assets.pop_back();
        maker.scene.entities.back().kind.get<BodyDef>().shape = AssetId(assets.size() - 1);
    }
    for (const PlainBallJoint& joint : plain.joints) {
        JointDef def{
            {maker.scene.entities[joint.second].name}, {maker.scene.entities[joint.first].name}, {JointKind::kBall}};
        def.is_placed = true;
        maker.scene.entities.push_back(
            {"joint" + std::to_string(maker.scene.entities.size()), {{exact<Coordinate>(joint.position)}}, def});
    }
    return maker.scene;
}

double mean_height_of(const World& world) {
    double sum = 0;
    for (const auto& [id, record] : world.structure().bodies()) sum += real(world.core().dynamics().body(id).centre.y);
    return sum / static_cast<double>(world.structure().bodies().size());
}

Measurement run_in_crumple(const PlainScene& plain, const Execution& execution) {
    SharedWorkTimer shared;
    World world(scene_from(plain), execution);
    world.set_observer(shared);
    const double time = milliseconds_per_step(plain.ticks, [&] {
        world.step();
        static_cast<void>(world.hash());
    });
    return {time, mean_height_of(world), 1 - shared.total.count() / plain.ticks / time};
}

struct Contender {
    std::string name;
    std::function<Measurement()> run;
    std::vector<Measurement> results;
};

std::vector<Contender> contenders(const PlainScene& scene, bool with_peer, bool with_variants, int threads) {
    std::vector<Contender> all;
    if (with_peer) all.push_back({"Bullet", [&scene] { return run_in_bullet(scene); }});
    std::vector<Execution> executions{{threads}};
    if (with_variants)
        executions.insert(executions.end(), {{2}, {1, Simd::kUpTo8Lanes}, {1, Simd::kUpTo4Lanes}, {1, Simd::kScalar}});
    for (const Execution& execution : executions) {
        const std::string name = "Crumple, " + std::string(instruction_set(execution.simd)) +
                                 (execution.threads > 1 ? ", " + std::to_string(execution.threads) + " threads" : "");
        if (std::ranges::count(all, name, &Contender::name) == 0)
            all.push_back({name, [&scene, execution] { return run_in_crumple(scene, execution); }});
    }
    return all;
}

/// The engines take turns, so that a slow spell of the machine falls on all of them.
BarGroup report(const PlainScene& scene, int runs, bool with_peer, int threads) {
    std::vector<Contender> all = contenders(scene, with_peer, runs > 1, threads);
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
                    with_peer ? median.milliseconds_per_tick / medians.bars.front().value : 0, median.mean_height,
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
    const auto take_option = [&words](const std::string& prefix) {
        const auto option = words.lower_bound(prefix);
        return option != words.end() && option->starts_with(prefix)
                   ? words.extract(option).value().substr(prefix.size())
                   : "";
    };
    const std::string plot = take_option("--plot=");
    const int threads = std::max(static_cast<int>(std::strtol(take_option("--threads=").c_str(), nullptr, 10)), 1);
    std::puts(
        "| Scene | Engine | ms a tick | Share of Bullet's | Mean height (m) | Serial "
        "|\n|---|---|---|---|---|---|");
    std::vector<BarGroup> groups;
    for (const PlainScene& scene : benchmark_scenes()) {
        if (words.empty() || words.contains(scene.name)) groups.push_back(report(scene, runs, with_peer, threads));
    }
    if (groups.empty()) {
        std::fputs("The scenes are:\n", stderr);
        for (const PlainScene& scene : benchmark_scenes()) std::fprintf(stderr, "  %s\n", scene.name.c_str());
        return 2;
    }
    if (!plot.empty() && !(std::ofstream(plot) << bar_chart(groups, "ms a tick"))) {
        std::fprintf(stderr, "%s: cannot be written\n", plot.c_str());
        return 2;
    }
    return 0;
}
