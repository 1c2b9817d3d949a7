// Times a frame of many effects on one thread, and then one cloth beside Bullet's soft body. All times are CPU time.
#include <optional>
#include <string>

#include <fmt/core.h>

#include "content/scene/load_scene.h"
#include "crumple/cloth.h"
#include "tests/benchmarks/effects/trial.h"
#include "tests/content/support/scratch.h"
#include "tests/support/allocations.h"
#include "tests/support/local_show.h"

namespace crumple::testing {
namespace {

constexpr int kWarmUpFrames = 120;
constexpr int kTimedFrames = 240;

/// Each cloth flies from a pole, each rope sags on to the ground, and all the panes shatter in the first timed frame.
sim::Scene crowded_scene() {
    std::string text = R"(
        world = { wind = [5, 0, 1] }
        [[body]]
        name = "ground"
        motion = "static"
        shape.box = [400, 2, 400]
        position = [0, -1, 0]
        )";
    for (int i = 0; i < 50; ++i) {
        text += fmt::format(R"(
            [[body]]
            name = "pole{0}"
            motion = "static"
            shape.capsule = [0.05, 5]
            position = [{1}, 2.5, {2}]
            cloth = [{{ size = [2, 2], resolution = [20, 20], pins = "first_column", position = [0.05, 2.5, 0] }}]
            rope = [{{ points = [[0, -1, 0.05], [0, -1, 7]], slack = 0.15 }}]
            )",
                            i, i % 10 * 5, i / 10 * 9);
    }
    for (int i = 0; i < 10; ++i) {
        text += fmt::format(R"(
            [[breakable]]
            name = "window{0}"
            type = "shop_window"
            glass = "{1}"
            position = [{2}, 0, -10]
            [[command]]
            tick = {3}
            shot = {{ from = [{2}, 1, -15], to = [{2}, 1, -5], damage = 100, radius = 0.1 }}
            )",
                            i, i % 2 == 0 ? "plate" : "tempered", i * 4, kWarmUpFrames);
    }
    return content::load_scene(content::Scratch().write("crowd.toml", text).string()).scene;
}

void time_a_crowd() {
    // The breaks take three frames, and each of the three buffers then grows once.
    constexpr int kUnsteadyFrames = 10;
    LocalShow show(crowded_scene());
    show.run(kWarmUpFrames);
    double total = 0;
    double longest = 0;
    std::size_t steady_allocations = 0;
    for (int frame = 0; frame < kTimedFrames; ++frame) {
        show.step();
        const std::size_t before = allocations();
        const double start = thread_milliseconds();
        show.show();
        const double took = thread_milliseconds() - start;
        if (frame >= kUnsteadyFrames) steady_allocations += allocations() - before;
        total += took;
        longest = std::max(longest, took);
        show.effects().latest();
    }
    const EffectsFrame& frame = show.effects().latest();
    fmt::print("50 cloths of 400 particles, 50 ropes and 10 shattering panes: {} vertices, {} triangles\n",
               frame.vertices.size(), frame.indices.size() / 3);
    fmt::print("  {:.2f} ms a frame, {:.2f} ms at most, {} allocations in {} steady frames\n", total / kTimedFrames,
               longest, steady_allocations, kTimedFrames - kUnsteadyFrames);
}

/// 400 plots over 500 m, each with a flag, a cable and a pane that is shot, and 2,000 boxes that fall the whole time.
sim::Scene wide_scene() {
    std::string text = R"(
        world = { wind = [5, 0, 1] }
        [[body]]
        name = "ground"
        motion = "static"
        shape.box = [600, 2, 600]
        position = [0, -1, 0]
        )";
    for (int i = 0; i < 400; ++i) {
        const int x = i % 20 * 25 - 250;
        const int z = i / 20 * 25 - 250;
        text += fmt::format(R"(
            [[body]]
            name = "pole{0}"
            motion = "static"
            shape.capsule = [0.05, 6]
            position = [{1}, 3, {2}]
            cloth = [{{ pins = "first_column", position = [0.05, 3, 0] }}]
            rope = [{{ type = "cable", points = [[0, 1.5, 0.1], [0, 1.5, 24.9]], slack = 0.01 }}]
            [[pane]]
            name = "pane{0}"
            size = [2, 1.5]
            position = [{3}, 0.75, {2}]
            [[command]]
            tick = {0}
            shot = {{ from = [{3}, 1, {4}], to = [{3}, 1, {5}], damage = 10 }}
            )",
                            i, x, z, x + 5, z - 1, z + 1);
        for (int box = 0; box < 5; ++box) {
            text += fmt::format("[[body]]\nname = 'box{}-{}'\nshape.box = [1, 1, 1]\nposition = [{}, 900, {}]\n", i,
                                box, x + 5 * box, z);
        }
    }
    return content::load_scene(content::Scratch().write("wide.toml", text).string()).scene;
}

void time_a_wide_scene() {
    constexpr int kShootingFrames = 420;
    LocalShow show(wide_scene());
    show.effects().set_viewpoint(Viewpoint{{2, 2, 2}, {0.6F, 0, 0.8F}, 1.5F});
    show.run(kShootingFrames);
    double total = 0;
    for (int frame = 0; frame < kTimedFrames; ++frame) {
        show.step();
        // It drives down a street.
        show.effects().set_viewpoint(Viewpoint{{2, 2, 2 + 0.25 * frame}, {0.6F, 0, 0.8F}, 1.5F});
        const double start = thread_milliseconds();
        show.show();
        total += thread_milliseconds() - start;
        show.effects().latest();
    }
    fmt::print("400 each of cloths, cables and cracked panes over 500 m, with 2,000 moving bodies, from a street:\n");
    fmt::print("  {:.2f} ms a frame\n", total / kTimedFrames);
}

void compare_with_bullet() {
    const ClothFrame level{.rotation = {-std::sqrt(0.5F), 0, 0, std::sqrt(0.5F)}};
    // Bullet's cloth feels no air, so this one does not either, though it still pays for it.
    Cloth cloth({kWidth, kWidth, kSide, kSide, ClothGrid::Pins::kFirstRow}, level,
                {.density = kDensity, .drag = 0, .skin_drag = 0});
    const TrialResult own =
        take_trial([&] { cloth.update(1.0F / 60, level); }, [&](int i) { return cloth.vertices()[i].position; });
    fmt::print("One cloth of 400 particles that swings down:\n  Crumple: {:.3f} ms a frame, {:.2f}% stretch\n",
               own.milliseconds_a_frame, 100 * own.stretch);

    std::optional<double> best;
    for (const int substeps : {1, 2, 4, 6, 8, 12, 16}) {
        for (int iterations = 1; iterations * substeps <= 400; iterations += 1 + iterations / 4) {
            const TrialResult peer = bullet_trial(substeps, iterations);
            if (best && peer.milliseconds_a_frame > 2 * *best) break;
            if (!(peer.stretch <= own.stretch)) continue;
            fmt::print("  Bullet, {} substeps of {} iterations: {:.3f} ms a frame, {:.2f}% stretch\n", substeps,
                       iterations, peer.milliseconds_a_frame, 100 * peer.stretch);
            best = std::min(best.value_or(peer.milliseconds_a_frame), peer.milliseconds_a_frame);
            break;
        }
    }
    if (!best) return fmt::print("  No setting of Bullet's stretches as little.\n");
    fmt::print("  Bullet's quickest setting that stretches no more takes {:.1f} times as long\n",
               *best / own.milliseconds_a_frame);
}

}  // namespace
}  // namespace crumple::testing

int main() {
    crumple::testing::time_a_crowd();
    crumple::testing::time_a_wide_scene();
    crumple::testing::compare_with_bullet();
}
