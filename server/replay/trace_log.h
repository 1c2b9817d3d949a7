#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "server/platform/output_file.h"
#include "server/replay/log_file.h"
#include "server/replay/trace_filter.h"

namespace crumple::server {

struct TraceOptions {
    sim::Tick every = 1;
    /// Both are in the trace. Either may lie beyond the log's own.
    std::optional<sim::Tick> from;
    std::optional<sim::Tick> until;
    TraceChoice choice;
    /// Simulates, for exact poses and velocities, where the state track has only rounded poses.
    bool is_exact = false;
};

struct TraceResult {
    /// The log's last tick, if the trace ran into its being cut off.
    std::optional<sim::Tick> cut_at;
    /// Those of the choice that nothing had.
    std::vector<std::string> unmet_names;
};

/// It reads from the last snapshot before the range, and throws InputError at a damaged chunk, after the lines before
/// it.
TraceResult trace_log(const std::filesystem::path& file, const TraceOptions& options, OutputFile& output,
                      const ByteProgress& progress = {});

}  // namespace crumple::server
