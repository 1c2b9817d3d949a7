#include <array>

#include <fmt/core.h>

#include "cli/bake_command.h"
#include "cli/bots_command.h"
#include "cli/check_command.h"
#include "cli/command.h"
#include "cli/demo_command.h"
#include "cli/fracture_command.h"
#include "cli/play_commands.h"
#include "cli/replay_commands.h"
#include "cli/run_command.h"
#include "cli/schema_command.h"
#include "cli/serve_command.h"
#include "sim/core/settings.h"

namespace crumple::cli {

std::span<const Subcommand> subcommands() {
    static constexpr auto kTable = std::to_array<Subcommand>({
        {"demo", "Host a derby, let bots play it, and verify its log", make_demo_command},
        {"play", "Drive and watch in a window, on a server or in a scene of your own", make_play_command},
        {"serve", "Host sessions over UDP, with tokens and metrics over HTTP", make_serve_command},
        {"bots", "Join a server with clients that drive and ram", make_bots_command},
        {"run", "Step a scene offline, as fast as it can go", make_run_command},
        {"check", "Find the mistakes in a scene and in all that it refers to", make_check_command},
        {"fracture", "Bake a breakable type from a model", make_fracture_command},
        {"bake", "Write the assets of scenes as a pack for a game to ship", make_bake_command},
        {"replay", "Verify, view, inspect, compare and cut session logs"},
        {"replay verify", "Simulate logs again, and compare every tick", make_verify_command},
        {"replay view", "Play a log in a window", make_view_command},
        {"replay info", "Print a log's length, format and revision", make_info_command},
        {"replay trace", "Print a log's motion and events, without simulating", make_trace_command},
        {"replay diff", "Name the first tick, entity and field at which two logs differ", make_diff_command},
        {"replay cut", "Copy a range of ticks to a small log of its own", make_cut_command},
        {"schema", "Print the FlatBuffers schema of logs and messages", make_schema_command},
    });
    return kTable;
}

std::string_view general_help() {
    return R"(A SCENE is a TOML file, or the name of a built-in scene such as derby.

Start here:
  crumple demo --headless --seconds 15              Bots play a derby, and its log is verified
  crumple play derby --bots 15                      You drive in one
  crumple check my.toml                             Finds the mistakes in a scene of your own
  crumple run my.toml --ticks 600 --record my.crlog Steps it offline
  crumple replay verify my.crlog                    Proves that the log replays to the same bits
  crumple serve my.toml --open                      Hosts it

`crumple COMMAND --help` gives a command's options and examples.

Exit codes: 0 success; 1 a check failed; 2 bad usage or bad input;
            3 the log is intact, but another simulation revision recorded it.)";
}

std::string version_text() {
    return fmt::format("crumple {} (simulation revision {})", CRUMPLE_VERSION, sim::kSimulationRevision);
}

}  // namespace crumple::cli
