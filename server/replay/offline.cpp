#include "server/replay/offline.h"

#include <algorithm>

#include "protocol/assets/entity_looks.h"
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

    void note_step(const sim::World& world, const Stepper::Step& step) {
        const auto& [commands, game, looks] = step;
        if (recorder_) {
            if (!looks.empty()) recorder_->add_looks(looks);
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

class SceneStepper final : public Stepper {
public:
    SceneStepper(const sim::Scene& scene, const RunOptions& options)
        : world_(scene, options.execution),
          looks_(options.log.empty() ? protocol::LookSet{} : options.looks),
          script_(scene.commands) {}

    const sim::World& world() const override { return world_; }
    void set_observer(sim::StageObserver& observer) override { world_.set_observer(observer); }

    void prepare() override {
        commands_.clear();
        for (; !script_.empty() && script_.front().tick <= world_.tick(); script_ = script_.subspan(1))
            commands_.push_back(script_.front().command);
    }
    void step() override { world_.step(commands_); }
    Step last_step() override {
        return {commands_,
                {.senders = std::vector<std::string>(commands_.size(), "scene")},
                looks_.follow(commands_, world_.structure_changes())};
    }

private:
    sim::World world_;
    protocol::EntityLooks looks_;
    std::span<const sim::TimedCommand> script_;
    std::vector<sim::Command> commands_;
};

}  // namespace

RunResult run_scene(const sim::Scene& scene, const RunOptions& options,
                    const std::function<bool(const sim::World&)>& go_on) {
    SceneStepper stepper(scene, options);
    return run_steps(stepper, options, go_on);
}

RunResult run_steps(Stepper& stepper, const RunOptions& options, const std::function<bool(const sim::World&)>& go_on) {
    StageTimer timer;
    stepper.set_observer(timer);
    const sim::World& world = stepper.world();
    RunOutputs outputs(world, options);
    RunResult result;
    while (world.tick() < options.ticks && !stepper.is_over()) {
        timer.begin(sim::TickStage::kRules);
        stepper.prepare();
        const auto start = std::chrono::steady_clock::now();
        stepper.step();
        const decltype(result.step_time) taken = std::chrono::steady_clock::now() - start;
        result.step_time += taken;
        result.longest_step = std::max(result.longest_step, taken);
        timer.begin(sim::TickStage::kLog);
        outputs.note_step(world, stepper.last_step());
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
