// Stepping a scene with no network and no clock.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>

#include "server/platform/output_file.h"
#include "server/replay/log_file.h"
#include "server/replay/stage_timer.h"
#include "sim/world/world.h"

namespace crumple::server {

struct RunOptions {
    sim::Tick ticks = 0;
    sim::Execution execution;
    /// Either may be empty. Each is a WholeFile.
    std::filesystem::path trace;
    std::filesystem::path log;
    sim::Tick trace_every = 1;
    /// For the log.
    protocol::LookSet looks;
};

struct RunResult {
    sim::Tick ticks = 0;
    std::uint64_t hash = 0;
    /// Inside World::step only.
    std::chrono::duration<double, std::milli> step_time{};
    std::chrono::duration<double, std::milli> longest_step{};
    sim::WorldStatistics statistics;
    StageSeconds stages{};
};

/// Steps the scene with its own commands. After each step it asks `go_on`; if that says no, the trace and the log end
/// there, whole.
RunResult run_scene(const sim::Scene& scene, const RunOptions& options,
                    const std::function<bool(const sim::World&)>& go_on = {});

}  // namespace crumple::server
