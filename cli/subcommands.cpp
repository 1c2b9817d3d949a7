#include <array>

#include <fmt/core.h>

#include "cli/check_command.h"
#include "cli/command.h"
#include "cli/schema_command.h"
#include "sim/world/settings.h"

namespace crumple::cli {

std::span<const Subcommand> subcommands() {
    static constexpr auto kTable = std::to_array<Subcommand>({
        {"check", "Find the mistakes in a scene and in all that it refers to", make_check_command},
        {"schema", "Print the FlatBuffers schema of logs and messages", make_schema_command},
    });
    return kTable;
}

std::string_view general_help() {
    return R"(A SCENE is a TOML file, or the name of a built-in scene such as derby.

Start here:
  crumple demo --headless --seconds 15              Bots play a derby, and its log is verified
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
