#pragma once

#include <filesystem>
#include <optional>

#include "sim/dynamics/execution.h"
#include "sim/math/units.h"

namespace crumple::server {

struct CutOptions {
    /// The log's own first and last, where they are absent.
    std::optional<sim::Tick> from;
    std::optional<sim::Tick> until;
    /// Whether the copy has what GameRecord::drop_secrets() leaves out.
    bool keeps_secrets = false;
    sim::Execution execution;
};

struct TickRange {
    sim::Tick first = 0;
    sim::Tick last = 0;
};

/// Writes a range of ticks as a log that verifies alone. It simulates them, so it throws InputError, and leaves
/// `output` as it was, if the log does not have them, is of another revision or does not verify that far.
TickRange cut_log(const std::filesystem::path& file, const std::filesystem::path& output, const CutOptions& options);

}  // namespace crumple::server
