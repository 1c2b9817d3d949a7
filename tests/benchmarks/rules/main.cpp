// What the heist's rules cost with 32 players who run about, turn, shoot and plant charges.
#include <random>

#include <fmt/core.h>

#include "content/scene/load_scene.h"
#include "server/match/match.h"
#include "server/rules/rule_book.h"
#include "tests/benchmarks/meters.h"

int main() {
    using namespace crumple;
    constexpr int kPlayers = 32;
    constexpr int kTicks = 3'600;
    const content::LoadedScene loaded = content::load_scene(CRUMPLE_SOURCE_DIR "/examples/heist/heist.toml");
    server::Match match({.world = sim::World(loaded.scene),
                         .plan = server::plan_of(loaded),
                         .rules = server::make_rules({}, loaded.rules)},
                        loaded.looks);
    for (int player = 0; player < kPlayers; ++player) match.join({std::to_string(player)}, {});
    std::mt19937 random(1);
    std::uniform_real_distribution<float> either_way(-1, 1);
    std::array<Input, kPlayers> inputs{};
    double rules = 0;
    double steps = 0;
    std::size_t events = 0;
    for (int tick = 0; tick < kTicks; ++tick) {
        for (int player = 0; player < kPlayers; ++player) {
            Input& input = inputs.at(player);
            // Toward the other team, with the trigger down for a third of the time.
            const float toward = player % 2 == 0 ? 1 : -1;
            if ((tick + player) % 30 == 0)
                input = {.buttons = static_cast<std::uint16_t>(random() % 3),
                         .walk = {either_way(random), toward * 0.7F}};
            input.aim = {(1 - toward) * 1.57F + either_way(random) * 0.3F, either_way(random) * 0.05F};
            match.set_input(std::to_string(player), protocol::quantised(input), tick - 6);
        }
        rules += testing::milliseconds([&] { match.run_rules(); });
        steps += testing::milliseconds([&] { match.step({}); });
        events += match.world().events().size();
        match.take_notices();
        match.take_record();
    }
    fmt::print(
        "{} players, {:.1f} events a tick, {} script errors\nrules {:.3f} ms a tick, and the rest of the step {:.3f}\n",
        match.players().size(), static_cast<double>(events) / kTicks, match.reports().errors(), rules / kTicks,
        steps / kTicks);
}
