// Sixteen clients join a scene at once on the fake network, and then one of them reads what to draw as they play.
// Last, it times a quiet frame among more and more bodies at rest.
// Usage: drawing_benchmark [SCENE [SECONDS]]

#include <fmt/core.h>

#include "content/scene/load_scene.h"
#include "crumple/changes.h"
#include "tests/benchmarks/meters.h"
#include "tests/content/support/scratch.h"
#include "tests/support/fake_game.h"
#include "tests/support/local_show.h"

namespace crumple::testing {
namespace {

using namespace std::chrono_literals;

void join_all(FakeGame& game, std::size_t seats, std::string_view label, const AssetOptions& options, double loss) {
    for (std::size_t i = 0; i < 16; ++i) {
        const protocol::Role role = i < seats ? protocol::Role::kPlayer : protocol::Role::kSpectator;
        game.join({.delay = 50ms, .loss = loss}, {"default", role}).connection.configure(options);
    }
    const auto is_joining = [](FakeGame::Player& player) {
        return player.connection.status() < ClientStatus::kPlaying;
    };
    while (std::ranges::any_of(game.players(), is_joining)) game.run(0.1);
    double slowest = 0;
    std::uint64_t largest = 0;
    for (const FakeGame::Player& player : game.players()) {
        if (player.connection.status() != ClientStatus::kPlaying) throw InputError(player.connection.end_reason());
        slowest = std::max(slowest, player.connection.statistics().join_ms);
        largest = std::max(largest, player.connection.statistics().bytes_to_join);
    }
    fmt::print("16 joins at 100 ms, {:<22} slowest {:5.0f} ms, most {:7.1f} KB\n", label, slowest,
               static_cast<double>(largest) / 1000);
}

void print_frames(std::string_view label, std::size_t most, std::vector<double> times) {
    const double first = times.front();
    times.erase(times.begin());
    std::ranges::sort(times);
    fmt::print("{}, up to {}: first {:.1f} ms; then median {:.3f} ms, 99th percentile {:.2f} ms\n", label, most, first,
               times[times.size() / 2], times[times.size() * 99 / 100]);
}

/// The lists of changes are read second, so their time is what they add to the meshes' own.
void measure_drawing(FakeGame& game, double seconds) {
    const View& view = game.players().front().connection.view();
    Changes changes(view);
    std::size_t most = 0;
    std::size_t most_changed = 0;
    std::vector<double> drawing;
    std::vector<double> listing;
    game.run(seconds, [&] {
        const double start = thread_milliseconds();
        most = std::max(most, view.drawables().size());
        const double drawn = thread_milliseconds();
        changes.update();
        listing.push_back(thread_milliseconds() - drawn);
        drawing.push_back(drawn - start);
        if (listing.size() > 1) most_changed = std::max(most_changed, changes.instances().size());
    });
    print_frames("drawables()", most, drawing);
    print_frames("Changes::update()", most_changed, listing);
}

/// One box falls, and a flag flies.
void measure_quiet_frames(int resting) {
    constexpr int kFrames = 200;
    std::string text = R"(flag = [{ name = "flag", position = [-50, 5, -50] }]
                          body = [{ name = "falling", shape.box = [1, 1, 1] },)";
    for (int i = 0; i < resting; ++i) {
        text += fmt::format("{{ name = 'b{}', motion = 'static', shape.box = [1, 1, 1], position = [{}, 9, {}] }},\n",
                            i, i % 100 * 2, i / 100 * 2);
    }
    LocalShow show(content::load_scene(content::Scratch().write("quiet.toml", text + "]").string()).scene);
    Changes changes(show.view());
    double total = 0;
    for (int frame = -2; frame < kFrames; ++frame) {
        show.step();
        const double took = milliseconds([&] {
            show.show();
            show.view().drawables();
            changes.update();
        });
        if (frame >= 0) total += took;
    }
    fmt::print("effects, drawables() and changes with {:6} bodies at rest: {:.3f} ms a frame\n", resting,
               total / kFrames);
}

void measure(const content::LoadedScene& loaded, double seconds) {
    const content::Scratch scratch;
    const auto trial = [&](std::string_view label, const AssetOptions& options, double loss, bool plays) {
        FakeGame game(loaded.scene, scratch.folder() / "game.crlog", 1, {}, loaded.looks);
        join_all(game, loaded.scene.seats.size(), label, options, loss);
        if (plays) measure_drawing(game, seconds);
    };
    const AssetOptions cached{.cache_folder = scratch.folder() / "cache"};
    trial("empty cache:", cached, 0, false);
    trial("empty cache, 5% loss:", {}, 0.05, false);
    trial("no looks:", {.load_looks = false}, 0, false);
    trial("full cache:", cached, 0, true);
    for (const int resting : {100, 1'000, 10'000}) measure_quiet_frames(resting);
}

}  // namespace
}  // namespace crumple::testing

int main(int count, char** words) {
    try {
        crumple::testing::measure(crumple::content::load_scene(count > 1 ? words[1] : "derby"),
                                  std::max(count > 2 ? std::stod(words[2]) : 15, 0.1));
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 2;
    }
}
