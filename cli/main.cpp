// The table of subcommands, and the way from a command line to one of them.
#include <array>
#include <csignal>
#include <span>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/printing.h"
#include "crumple/error.h"
#include "sim/core/settings.h"

namespace crumple::cli {
namespace {

struct Subcommand {
    /// Such as "run", or "replay verify" after the row of its group, "replay".
    std::string_view name;
    std::string_view summary;
    /// Null for a group.
    std::unique_ptr<Command> (*make)() = nullptr;
};

/// In the order that --help lists them. The first is the group of all the others.
constexpr auto kSubcommands = std::to_array<Subcommand>({
    {"", "Crumple: a deterministic multiplayer destruction server"},
    {"demo", "Host a derby or a town, let bots play it, and verify its log", make_demo_command},
    {"play", "Drive and watch in a window, on a server or in a scene of your own", make_play_command},
    {"serve", "Host sessions over UDP, with tokens and metrics over HTTP", make_serve_command},
    {"bots", "Join a server with clients that drive and ram", make_bots_command},
    {"run", "Step a scene offline, as fast as it can go", make_run_command},
    {"check", "Find the mistakes in a scene and in all that it refers to", make_check_command},
    {"new", "Write a small game with a scene, a script and a test", make_new_command},
    {"test", "Run a game's tests, with pretend players and no network", make_test_command},
    {"fracture", "Bake a breakable type from a model", make_fracture_command},
    {"bake", "Write the assets of scenes as a pack for a game to ship", make_bake_command},
    {"replay", "Verify, view, inspect, compare and cut session logs"},
    {"replay verify", "Simulate logs again, and compare every tick", make_verify_command},
    {"replay view", "Play a log in a window", make_view_command},
    {"replay info", "Print a log's length, format and revision", make_info_command},
    {"replay trace", "Print a log's motion and events, without simulating", make_trace_command},
    {"replay diff", "Name the first tick, entity and field at which two logs differ", make_diff_command},
    {"replay cut", "Copy a range of ticks to a small log of its own", make_cut_command},
    {"schema", "Print the FlatBuffers schema of logs and messages, or the JSON Schema of scenes", make_schema_command},
});

constexpr std::string_view kGeneralHelp = R"(A SCENE is a TOML file, or the name of a built-in scene such as derby.

Start here:
  crumple demo --headless --seconds 15              Bots play a derby, and its log is verified
  crumple play derby --bots 15                      You drive in one
  crumple new mygame                                Starts a game of your own
  crumple check my.toml                             Finds the mistakes in a scene of your own
  crumple run my.toml --ticks 600 --record my.crlog Steps it offline
  crumple replay verify my.crlog                    Proves that the log replays to the same bits
  crumple serve my.toml --open                      Hosts it

`crumple COMMAND --help` gives a command's options and examples.

Exit codes: 0 success; 1 a check failed; 2 bad usage or bad input;
            3 the log is intact, but another simulation revision recorded it.)";

/// The word that leads from `group` to `row`, or nothing if that is not one of the group's own.
std::string_view word_within(const Subcommand& group, const Subcommand& row) {
    const std::size_t space = row.name.rfind(' ');
    const std::string_view parent = row.name.substr(0, space == std::string_view::npos ? 0 : space);
    return parent == group.name ? row.name.substr(space + 1) : std::string_view();
}

std::string as_typed(const Subcommand& row) {
    return fmt::format("crumple{}{}", row.name.empty() ? "" : " ", row.name);
}

std::string help_of_group(const Subcommand& group) {
    std::string text = fmt::format("{}\nUsage: {} COMMAND [OPTIONS]\n\nCommands:\n", group.summary, as_typed(group));
    for (const Subcommand& row : kSubcommands) {
        if (const std::string_view word = word_within(group, row); !word.empty())
            text += server::help_row(word, row.summary);
    }
    text += "\nOptions:\n" + server::help_row("-h,--help", "Print this help and exit");
    if (!group.name.empty()) return text;
    return fmt::format("{}{}\n{}\n", text, server::help_row("--version", "Print the version and exit"), kGeneralHelp);
}

const Subcommand& member_of(const Subcommand& group, std::string_view word) {
    std::vector<std::string_view> names;
    for (const Subcommand& row : kSubcommands) {
        const std::string_view name = word_within(group, row);
        if (name.empty()) continue;
        if (name == word) return row;
        names.push_back(name);
    }
    if (!word.starts_with('-')) throw server::unknown_word("command", word, names);
    names = {"--help"};
    if (group.name.empty()) names.emplace_back("--version");
    throw server::unknown_word("option", word, names);
}

/// `chosen` is left at the innermost command that the words name.
ExitCode dispatch(std::span<const char* const> words, const Subcommand*& chosen) {
    for (; chosen->make == nullptr; words = words.subspan(1)) {
        const std::string_view word = words.size() > 1 ? words[1] : "";
        if (word.empty() || word == "--help" || word == "-h") {
            std::string help = help_of_group(*chosen);
            help.pop_back();
            word.empty() ? print_note(help) : print_result(help);
            return word.empty() ? ExitCode::kBadInput : ExitCode::kSuccess;
        }
        if (word == "--version" && chosen->name.empty()) {
            print_result(fmt::format("crumple {} (simulation revision {})", CRUMPLE_VERSION, sim::kSimulationRevision));
            return ExitCode::kSuccess;
        }
        chosen = &member_of(*chosen, word);
    }
    const std::unique_ptr<Command> command = chosen->make();
    Options options;
    command->declare(options);
    if (options.parse(words) == Options::Request::kRun) return command->run();
    print_result(fmt::format("{}\n{}", chosen->summary, options.help(as_typed(*chosen))));
    return ExitCode::kSuccess;
}

ExitCode run_and_report(std::span<const char* const> words) {
    const Subcommand* chosen = &kSubcommands.front();
    try {
        const ExitCode code = dispatch(words, chosen);
        finish_output();
        return code;
    } catch (const server::UsageError& error) {
        print_error(error.what());
        print_note(fmt::format("Run `{} --help` for its options and examples.", as_typed(*chosen)));
        return ExitCode::kBadInput;
    } catch (const InputError& error) {
        print_error(error.what());
        return ExitCode::kBadInput;
    } catch (const std::exception& error) {
        print_error(error.what());
        return ExitCode::kCheckFailed;
    }
}

}  // namespace
}  // namespace crumple::cli

int main(int count, char** words) {
    // Passing a file size limit should fail the write, which is reported, and not end the process.
    std::signal(SIGXFSZ, SIG_IGN);
    return static_cast<int>(crumple::cli::run_and_report({words, static_cast<std::size_t>(count)}));
}
