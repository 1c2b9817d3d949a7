#pragma once

#include <filesystem>
#include <optional>

#include "server/replay/divergence.h"
#include "server/replay/log_file.h"

namespace crumple::server {

struct LogDiff {
    LogInfo first;
    LogInfo second;
    /// The ticks that both have.
    sim::Tick from = 0;
    sim::Tick until = 0;
    std::optional<Divergence> divergence;
};

/// Finds the first tick at which two logs differ. Where this build can simulate both to that tick, the values are
/// exact; otherwise they come from the state tracks. Throws InputError, also if the logs have no tick in common.
LogDiff diff_logs(const std::filesystem::path& first, const std::filesystem::path& second);

}  // namespace crumple::server
