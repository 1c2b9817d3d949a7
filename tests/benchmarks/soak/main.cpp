// Hosts rounds of a small derby on the fake network for hours, with players who come, go and vanish, and prints a
// Markdown table of memory and tick time. The memory is the whole process's, so it counts the clients too.
// Usage: soak_benchmark [HOURS]
#include <fmt/core.h>

#include "content/scene/load_scene.h"
#include "tests/benchmarks/meters.h"
#include "tests/content/support/scratch.h"
#include "tests/support/fake_game.h"
#include "tests/support/scripted_world.h"

namespace crumple::testing {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kArena = R"(
rules.name = "derby"
body = [
  { name = "ground", motion = "static", shape.box = [70, 1, 70], position = [0, -0.5, 0], friction = 1 },
  { name = "north", motion = "static", shape.box = [70, 6, 2], position = [0, 3, 34] },
  { name = "south", motion = "static", shape.box = [70, 6, 2], position = [0, 3, -34] },
  { name = "east", motion = "static", shape.box = [2, 6, 70], position = [-34, 3, 0] },
  { name = "west", motion = "static", shape.box = [2, 6, 70], position = [34, 3, 0] },
]
vehicle = [
  { name = "car1", type = "sedan", position = [0, 0, -20] },
  { name = "car2", type = "sedan", position = [0, 0, 20], rotation = [0, 180, 0] },
  { name = "car3", type = "sedan", position = [-20, 0, 0], rotation = [0, 90, 0] },
]
breakable = [
  { name = "wall", shape.box = [6, 2, 0.3], position = [0, 1, 0], fracture.pieces = 16 },
  { name = "gate", type = "gate", position = [8, 0, 5] },
]
)";

/// One player goes, by leaving or by falling silent, and another takes a seat or watches.
void change_players(FakeGame& game, sim::Random& random) {
    constexpr std::size_t kClients = 3;
    if (game.players().size() >= kClients) {
        if (random.below(3) > 0) game.players().front().connection.leave();
        game.run(0.5);
        game.players().pop_front();
    }
    const bool watches = random.below(6) == 0;
    game.join({.delay = 40ms, .loss = 0.02}, {"default", watches ? protocol::Role::kSpectator : protocol::Role::kPlayer,
                                              random.below(2) == 0 ? "" : fmt::format("player{}", random.next())});
}

void soak(double hours) {
    constexpr int kRowMinutes = 20;
    constexpr int kChangesPerMinute = 2;
    const content::Scratch scratch;
    const content::LoadedScene arena = load_text(kArena);
    FakeGame game(arena.scene, scratch.folder() / "first.crlog");
    game.host().remove("default", std::nullopt);
    game.host().add(std::make_unique<server::Session>(
        server::SessionStart{
            std::make_shared<server::SessionContext>("default", server::system_disk(), server::kAloneInProcess),
            sim::World(arena.scene),
            {arena.scene.seats, {}, arena.rules}},
        server::RecorderOptions{.file = scratch.folder() / "soak.crlog", .wait_for_disk = true, .roll_bytes = 4 << 20},
        server::SessionSettings{}));
    sim::Random random;
    server::SessionTotals before;
    fmt::print("| Minutes | Memory, MB | ms a tick | Breaks | Dents | Mismatches |\n|---|---|---|---|---|---|\n");
    for (int minutes = kRowMinutes; minutes <= hours * 60; minutes += kRowMinutes) {
        for (int change = 0; change < kRowMinutes * kChangesPerMinute; ++change) {
            change_players(game, random);
            game.run(60.0 / kChangesPerMinute);
        }
        const server::SessionTotals totals = game.session().status().totals;
        fmt::print("| {} | {:.1f} | {:.3f} | {} | {} | {} |\n", minutes, static_cast<double>(bytes_in_use()) / 1e6,
                   1000 * (totals.tick_times.sum - before.tick_times.sum) /
                       static_cast<double>(totals.tick_times.count - before.tick_times.count),
                   totals.breaks - before.breaks, totals.dents - before.dents, totals.structure_mismatches);
        static_cast<void>(std::fflush(stdout));
        before = totals;
    }
}

}  // namespace
}  // namespace crumple::testing

int main(int count, char** arguments) { crumple::testing::soak(count > 1 ? std::stod(arguments[1]) : 3); }
