// Plays the derby with a bot in every seat on the fake network, and prints bandwidth and error together.
// Usage: stream_benchmark [SECONDS [SEED [SCENE]]]
#include <fmt/core.h>

#include "tests/support/error_meter.h"
#include "tests/support/side_impact.h"

namespace crumple::testing {
namespace {

using namespace std::chrono_literals;

void measure_play(FakeGame& game, double seconds) {
    std::vector<std::vector<std::uint64_t>> totals(game.players().size());
    ErrorMeter meter(game);
    std::size_t frame = 0;
    std::size_t most_awake = 0;
    game.run(seconds, [&] {
        std::size_t index = 0;
        for (const FakeGame::Player& player : game.players()) {
            totals[index].push_back(player.connection.statistics().bytes_received);
            // An odd number of clients apart, so that each is measured on frame ticks and between them.
            if ((frame + index++) % 7 == 0) {
                meter.measure(player.connection);
            }
        }
        most_awake = std::max(most_awake, game.world().statistics().awake_bodies);
        ++frame;
    });
    game.on_tick = [] {};

    const server::SessionStatus session = game.session().status();
    const auto ticks = static_cast<double>(session.totals.tick_times.count);
    double bytes = 0;
    for (const std::vector<std::uint64_t>& total : totals) {
        bytes += static_cast<double>(total.back() - total.front());
    }
    fmt::print("{} bots for {} s at 100 ms: {} breaks, {} dents, up to {} bodies awake, {} mismatches\n", totals.size(),
               seconds, session.totals.breaks, session.totals.dents, most_awake, session.totals.structure_mismatches);
    fmt::print("kbit/s for each client: {:.1f} mean, {:.1f} in the worst 15 s, {:.1f} in the worst second\n",
               bytes * 8 / 1000 / seconds / static_cast<double>(totals.size()), worst_kbps(totals, 15),
               worst_kbps(totals, 1));
    fmt::print("error of moving bodies within 30 m: {:.2f} cm median, {:.2f} cm at the 99th percentile\n",
               100 * percentile(meter.moving, 0.5), 100 * percentile(meter.moving, 0.99));
    fmt::print("error of sleeping bodies: {:.2f} mm at the 99th percentile\n", 1000 * percentile(meter.resting, 0.99));
    fmt::print("ms a tick: {:.2f} for the streams, {:.2f} in all\n",
               1000 * session.totals.replication_seconds() / ticks, 1000 * session.totals.tick_times.sum / ticks);
}

void measure_joins(FakeGame& game, double loss) {
    constexpr int kJoins = 8;
    std::vector<const client::Connection*> joiners(kJoins);
    std::ranges::generate(joiners, [&] {
        return &game.join({.delay = 75ms, .loss = loss}, {"default", protocol::Role::kSpectator}).connection;
    });
    const auto is_waiting = [](const client::Connection* joiner) { return joiner->status() < ClientStatus::kPlaying; };
    while (std::ranges::any_of(joiners, is_waiting)) {
        game.run(0.1);
    }
    LinkStatistics worst;
    for (const client::Connection* joiner : joiners) {
        worst.join_ms = std::max(worst.join_ms, joiner->statistics().join_ms);
        worst.bytes_to_join = std::max(worst.bytes_to_join, joiner->statistics().bytes_to_join);
    }
    fmt::print("the worst of {} joins to the wreck at 150 ms and {}% loss: {:.0f} ms, {} bytes\n", kJoins, 100 * loss,
               worst.join_ms, worst.bytes_to_join);
}

void measure_side_impacts(std::uint64_t seed) {
    constexpr int kCrashes = 12;
    const std::vector<float> corrections = side_impact_corrections(kCrashes, seed);
    fmt::print(
        "correction of the own car in {} side impacts at 150 ms: {:.1f} cm median, {:.1f} cm at the 95th percentile, "
        "{:.1f} cm at most\n",
        kCrashes, 100 * percentile(corrections, 0.5), 100 * percentile(corrections, 0.95),
        100 * percentile(corrections, 1));
}

}  // namespace
}  // namespace crumple::testing

int main(int count, char** words) {
    using namespace crumple::testing;
    const crumple::content::Scratch scratch;
    const std::uint64_t seed = count > 2 ? std::stoull(words[2]) : 1;
    FakeGame game(crumple::content::load_scene(count > 3 ? words[3] : "derby").scene, scratch.folder() / "derby.crlog",
                  seed, {.execution = {1}});
    for (std::size_t seat = 0; seat < game.session().status().seats; ++seat) {
        game.join({.delay = 50ms});
    }
    while (std::ranges::any_of(game.players(), [](const auto& player) {
        return player.connection.status() < crumple::ClientStatus::kPlaying;
    })) {
        game.run(0.1);
    }
    measure_play(game, count > 1 ? std::stod(words[1]) : 60);
    measure_joins(game, 0);
    measure_joins(game, 0.1);
    measure_side_impacts(seed);
}
