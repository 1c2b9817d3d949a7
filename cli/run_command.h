#pragma once

#include "cli/command.h"

namespace crumple::cli {

std::unique_ptr<Command> make_run_command();

/// --trace-every, which `run` and `replay trace` share.
void declare_trace_every(Options& options, std::int64_t& every);

/// The most that an option may give for a tick: over 500 years at 60 Hz.
inline constexpr std::int64_t kMaxTick = 1'000'000'000'000;

}  // namespace crumple::cli
