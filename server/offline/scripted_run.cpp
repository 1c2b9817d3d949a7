#include "server/offline/scripted_run.h"

#include "server/match/match.h"
#include "server/rules/rule_book.h"

namespace crumple::server {
namespace {

class ScriptedStepper final : public Stepper {
public:
    ScriptedStepper(const content::LoadedScene& loaded, const RunOptions& options,
                    const std::function<void(const Reports::Line&)>& report)
        : match_({.world = sim::World(loaded.scene, options.execution),
                  .plan = plan_of(loaded),
                  .rules = make_rules({}, loaded.rules, loaded.scene.settings.seed),
                  .load_scene = [](const std::string&) { return std::make_shared<const content::LoadedScene>(); }},
                 options.looks),
          report_(report) {}

    const Match& match() const { return match_; }
    const sim::World& world() const override { return match_.world(); }
    void set_observer(sim::StageObserver& observer) override { match_.game_world().set_observer(observer); }
    bool is_over() const override { return match_.is_over(); }

    void prepare() override {
        match_.run_rules();
        match_.take_notices();
        for (const Reports::Line& line : match_.reports().take()) report_(line);
    }
    void step() override { match_.step({}); }
    Step last_step() override {
        const GameWorld::Step& step = match_.game_world().last_step();
        return {step.commands, match_.take_record(), step.looks};
    }

private:
    Match match_;
    const std::function<void(const Reports::Line&)>& report_;
};

}  // namespace

RunResult run_game(const content::LoadedScene& loaded, const RunOptions& options,
                   const std::function<void(const Reports::Line&)>& report,
                   const std::function<bool(const sim::World&)>& go_on) {
    if (loaded.rules.scripts.empty()) return run_scene(loaded.scene, options, go_on);
    ScriptedStepper stepper(loaded, options, report);
    RunResult result = run_steps(stepper, options, go_on);
    result.script_errors = stepper.match().reports().errors();
    result.is_over = stepper.is_over();
    return result;
}

}  // namespace crumple::server
