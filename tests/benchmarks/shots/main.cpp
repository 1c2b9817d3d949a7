// Counts how many shots that hit on the shooter's screen hit the same limb on the server, on several paths.

#include "tests/content/support/scratch.h"
#include "tests/support/shooting_range.h"

int main() {
    using namespace std::chrono_literals;
    using crumple::protocol::PathConditions;
    const crumple::content::Scratch scratch;
    std::uint32_t seed = 0;
    for (const auto& [name, each_way] :
         {std::pair<const char*, PathConditions>{"30 ms", {.delay = 15ms}},
          {"150 ms", {.delay = 75ms}},
          {"150 ms, with 20 ms of jitter and 2% loss", {.delay = 70ms, .jitter = 10ms, .loss = 0.02}},
          {"300 ms", {.delay = 150ms}}}) {
        ++seed;
        const auto score =
            crumple::testing::ShootingRange(scratch.folder() / fmt::format("{}.crlog", seed), each_way, seed).shoot(60);
        fmt::print("| {} | {} shots | {:.2f}% hit the same limb | {:.2f}% the same person |\n", name, score.shots,
                   100.0 * score.same_limb / score.shots, 100.0 * score.same_person / score.shots);
    }
}
