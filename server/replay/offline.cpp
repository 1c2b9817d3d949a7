#include "server/replay/offline.h"

#include <algorithm>

#include "server/replay/recorder.h"
#include "server/replay/trace_writer.h"

namespace crumple::server {
namespace {

/// The trace and the log of a run, if it has them.
class RunOutputs {
public:
    RunOutputs(const sim::World& world, const RunOptions& options) : trace_every_(options.trace_every) {
        if (!options.trace.empty()) trace_file_.emplace(options.trace);
        if (!options.log.empty())
            recorder_.emplace(world, RecorderOptions::offline(log_file_.emplace(options.log).file().path()),
                              options.looks);
        if (!trace_file_) return;
        trace_.emplace(trace_file_->file(), world.settings(), world.structure(), TraceWriter::Velocities::kInclude);
        trace_->write_line(world);
    }

    void note_step(const sim::World& world, std::span<const sim::Command> commands, const protocol::GameRecord& game) {
        if (recorder_) {
            recorder_->record(world, commands, 0, game);
            recorder_->status().throw_if_failed();
        }
        if (!trace_) return;
        trace_->note_step({world.tick(), commands, game, world.structure_changes(), world.events()});
        if (world.tick() % trace_every_ == 0) trace_->write_line(world);
    }

    void finish(const sim::World& world) {
        if (trace_) trace_->write_line(world);
        if (recorder_) {
            recorder_->close(world);
            recorder_->status().throw_if_failed();
            log_file_->commit();
        }
        if (trace_file_) trace_file_->commit();
    }

private:
    sim::Tick trace_every_;
    std::optional<WholeFile> trace_file_;
    std::optional<WholeFile> log_file_;
    std::optional<TraceWriter> trace_;
    std::optional<Recorder> recorder_;
};

}  // namespace

RunResult run_scene(const sim::Scene& scene, const RunOptions& options,
                    const std::function<bool(const sim::World&)>& go_on) {
    StageTimer timer;
    sim::World world(scene, options.execution);
    world.set_observer(timer);
    RunOutputs outputs(world, options);
    RunResult result;
    std::vector<sim::Command> commands;
    auto next = scene.commands.begin();
    while (world.tick() < options.ticks) {
        commands.clear();
        for (; next != scene.commands.end() && next->tick <= world.tick(); ++next) commands.push_back(next->command);
        const auto start = std::chrono::steady_clock::now();
        world.step(commands);
        const decltype(result.step_time) taken = std::chrono::steady_clock::now() - start;
        result.step_time += taken;
        result.longest_step = std::max(result.longest_step, taken);
        timer.begin(sim::TickStage::kLog);
        outputs.note_step(world, commands, {.senders = std::vector<std::string>(commands.size(), "scene")});
        timer.end_step();
        if (go_on && !go_on(world)) break;
    }
    outputs.finish(world);
    result.ticks = world.tick();
    result.hash = world.hash();
    result.stages = timer.seconds();
    result.statistics = world.statistics();
    return result;
}

}  // namespace crumple::server
