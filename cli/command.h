#pragma once

#include <cstdint>
#include <memory>

#include "server/platform/options.h"

namespace crumple::cli {

// It is in the server library, so that a game's own server has the options of `crumple serve`.
using server::Options;

enum class ExitCode {
    kSuccess = 0,
    kCheckFailed = 1,
    kBadInput = 2,
    /// The log is intact, but another simulation revision recorded it.
    kOtherRevision = 3,
};

/// A subcommand. Its members receive the options that it declares, and then it runs.
class Command {
public:
    virtual ~Command() = default;

    virtual void declare(Options& options) = 0;
    /// An InputError is printed and gives kBadInput; any other exception gives kCheckFailed.
    virtual ExitCode run() = 0;
};

// In scene_commands.cpp.
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_check_command();
// In game_commands.cpp.
std::unique_ptr<Command> make_new_command();
std::unique_ptr<Command> make_test_command();
// In bake_commands.cpp.
std::unique_ptr<Command> make_fracture_command();
std::unique_ptr<Command> make_bake_command();
// In server_commands.cpp.
std::unique_ptr<Command> make_serve_command();
std::unique_ptr<Command> make_bots_command();
std::unique_ptr<Command> make_demo_command();
// In play_commands.cpp.
std::unique_ptr<Command> make_play_command();
std::unique_ptr<Command> make_view_command();
// In replay_commands.cpp.
std::unique_ptr<Command> make_verify_command();
std::unique_ptr<Command> make_info_command();
std::unique_ptr<Command> make_trace_command();
std::unique_ptr<Command> make_diff_command();
std::unique_ptr<Command> make_cut_command();
std::unique_ptr<Command> make_schema_command();

/// The most that an option may give for a tick: over 500 years at 60 Hz.
inline constexpr std::int64_t kMaxTick = 1'000'000'000'000;

/// --trace-every, which `run` and `replay trace` share.
void declare_trace_every(Options& options, std::int64_t& every);

}  // namespace crumple::cli
