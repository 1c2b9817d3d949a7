// Stepping a scene with no network and no clock.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>

#include "protocol/log/game_record.h"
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
    std::uint64_t script_errors = 0;
    /// A script ended it.
    bool is_over = false;
};

/// A world, and what gives it its commands.
class Stepper {
public:
    struct Step {
        std::span<const sim::Command> commands;
        protocol::GameRecord game;
        /// Of what it has spawned.
        protocol::LookSet looks;
    };

    virtual ~Stepper() = default;

    virtual const sim::World& world() const = 0;
    virtual void set_observer(sim::StageObserver& observer) = 0;
    virtual bool is_over() const { return false; }
    /// Each tick has these three in turn, and only the second counts as its step.
    virtual void prepare() = 0;
    virtual void step() = 0;
    virtual Step last_step() = 0;
};

RunResult run_steps(Stepper& stepper, const RunOptions& options, const std::function<bool(const sim::World&)>& go_on);

/// Steps the scene with its own commands. After each step it asks `go_on`; if that says no, the trace and the log end
/// there, whole.
RunResult run_scene(const sim::Scene& scene, const RunOptions& options,
                    const std::function<bool(const sim::World&)>& go_on = {});

}  // namespace crumple::server
