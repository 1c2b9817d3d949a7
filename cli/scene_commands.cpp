// `run` and `check`.
#include <algorithm>
#include <csignal>
#include <numeric>

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/printing.h"
#include "content/breakables/structure_notes.h"
#include "content/reading/mistakes.h"
#include "content/scene/load_scene.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "server/offline/scripted_run.h"
#include "server/rules/rule_book.h"
#include "sim/world/world.h"

namespace crumple::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

/// The first Ctrl-C ends the run at a tick, so that its files are whole. A second ends the process.
void catch_interruptions() {
    for (const int number : {SIGINT, SIGTERM}) {
        std::signal(number, [](int caught) {
            interrupted = 1;
            std::signal(caught, SIG_DFL);
        });
    }
}

std::string table_of_stages(const server::RunResult& result) {
    const double whole = std::accumulate(result.stages.begin(), result.stages.end(), 0.0);
    std::string table = "\n\nstage       ms a tick   share";
    for (std::size_t stage = 0; stage < result.stages.size(); ++stage) {
        const double seconds = result.stages[stage];
        if (seconds == 0) continue;
        table += fmt::format("\n{:<12}{:>9.3f}{:>7.1f}%", sim::kTickStageNames[stage],
                             1000 * seconds / static_cast<double>(result.ticks), 100 * seconds / whole);
    }
    return table;
}

class RunCommand final : public Command {
public:
    void declare(Options& options) override {
        options.text("SCENE", scene_, "A TOML file, or the name of a built-in scene").required();
        options.integer("--ticks N", run_.ticks, 0, kMaxTick, "Steps to take; by default 60 make a second").required();
        options.execution(run_.execution);
        options.text("--trace FILE", trace_, "Write every body and event as JSON Lines; - is standard output");
        declare_trace_every(options, run_.trace_every);
        options.text("--record LOG", log_, "Write a log that `crumple replay` reads");
        options.flag("--no-looks", no_looks_, "Leave the models' meshes and images out of the log");
        options.flag("--stages", stages_, "Also print where a tick's time goes");
        options.json(json_);
        options.paragraph("The same scene gives the same hash on every machine, with any --threads and --simd.");
        options.example("crumple run derby --ticks 600", "Ten simulated seconds of the built-in derby");
        options.example("crumple run my.toml --ticks 300 --trace - --trace-every 60", "Prints the state once a second");
        options.example("crumple run my.toml --ticks 3600 --record my.crlog --json", "Records a minute");
    }

    ExitCode run() override {
        check_outputs();
        const content::LoadedScene loaded = content::load_scene(scene_);
        for (const std::string& warning : loaded.warnings) print_warning(warning);
        run_.trace = trace_;
        run_.log = log_;
        run_.looks.bindings = loaded.looks.bindings;
        if (!no_looks_) run_.looks.blobs = loaded.looks.blobs;
        const server::RunResult result = step(loaded);
        report(result, loaded.scene.settings.tick_rate);
        if (result.is_over)
            print_note(fmt::format("The script ended the session, or changed its scene, at tick {}.", result.ticks));
        if (result.ticks == run_.ticks || result.is_over) return ExitCode::kSuccess;
        print_error(fmt::format("interrupted at tick {} of {}", result.ticks, run_.ticks));
        return ExitCode::kCheckFailed;
    }

private:
    void check_outputs() const {
        if (log_ == "-") throw InputError("--record needs a file, not standard output");
        if (trace_ == "-" && json_) throw InputError("--json and --trace - cannot both have standard output");
        for (const std::string& output : {trace_, log_}) {
            if (!output.empty() && content::file_exists(scene_) && server::is_same_file(output, scene_)) {
                throw content::file_error(output, "is the scene, and would be overwritten");
            }
        }
        if (!trace_.empty() && !log_.empty() && server::is_same_file(trace_, log_)) {
            throw content::file_error(log_, "is given for both --trace and --record");
        }
    }

    server::RunResult step(const content::LoadedScene& loaded) const {
        Progress progress("Stepping", static_cast<double>(run_.ticks));
        catch_interruptions();
        return server::run_game(loaded, run_, print_report, [&](const sim::World& world) {
            progress.update(static_cast<double>(world.tick()));
            return interrupted == 0;
        });
    }

    void report(const server::RunResult& result, int tick_rate) const {
        const sim::WorldStatistics& statistics = result.statistics;
        if (statistics.saturations > 0) {
            print_warning(fmt::format("a speed was held at its limit {} times", statistics.saturations));
        }
        if (result.script_errors > 0)
            print_warning(fmt::format("the script's errors came to {}", result.script_errors));
        if (json_) {
            JsonWriter json;
            json.begin_object().field("ticks", result.ticks).field("hash", server::hash_text(result.hash));
            json.field("step_ms", result.step_time.count()).field("max_step_ms", result.longest_step.count());
            json.field("bodies", statistics.bodies).field("awake_bodies", statistics.awake_bodies);
            json.field("saturations", statistics.saturations).field("threads", run_.execution.threads);
            json.field("script_errors", result.script_errors);
            json.key("stage_ms").begin_object();
            for (std::size_t stage = 0; stage < result.stages.size(); ++stage)
                json.field(sim::kTickStageNames[stage], 1000 * result.stages[stage]);
            json.end_object();
            print_json(json.field("simd", instruction_set(run_.execution.simd)).end_object());
            return;
        }
        const auto ticks = static_cast<double>(result.ticks);
        std::string summary = fmt::format(
            "{} ticks ({:.2f} s), hash {}\n{} bodies, {} awake; a step took {:.3f} ms on average and {:.3f} ms at most",
            result.ticks, ticks / tick_rate, server::hash_text(result.hash), statistics.bodies, statistics.awake_bodies,
            result.step_time.count() / std::max(ticks, 1.0), result.longest_step.count());
        if (stages_) summary += table_of_stages(result);
        trace_ == "-" ? print_note(summary) : print_result(summary);
    }

    std::string scene_;
    std::string trace_;
    std::string log_;
    server::RunOptions run_;
    bool no_looks_ = false;
    bool stages_ = false;
    bool json_ = false;
};

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
    return fmt::format("{} {}", count, count == 1 ? one : many);
}

template <class Texts>
void write_texts(JsonWriter& json, std::string_view key, const Texts& texts) {
    json.key(key).begin_array();
    for (const std::string& text : texts) json.value(text);
    json.end_array();
}

class CheckCommand final : public Command {
public:
    void declare(Options& options) override {
        options.text("SCENE", scene_, "A scene file, or the name of a built-in scene").required();
        options.flag("--names", names_, "List each model's nodes and materials, which a level's picks can match");
        options.json(json_);
        options.paragraph(
            "Loads and bakes the scene with every model and type that it names. Each mistake is named by file, line "
            "and key, and gives exit code 2. Warnings, such as a missing texture, go to standard error.");
        options.example("crumple check my.toml", "Counts what the scene holds, and gives each model's size in metres");
        options.example("crumple check my.toml --names", "Also shows the names inside its models");
    }

    ExitCode run() override {
        std::optional<content::LoadedScene> loaded = load_or_report();
        return loaded ? check(*loaded) : ExitCode::kBadInput;
    }

private:
    std::optional<content::LoadedScene> load_or_report() const {
        content::Mistakes mistakes;
        try {
            content::LoadedScene loaded = content::load_scene(scene_);
            if (server::are_stock_rules(loaded.rules)) server::make_rules({}, loaded.rules);
            return loaded;
        } catch (const InputError& error) {
            mistakes.add(error);
        }
        const std::vector<std::string> messages = mistakes.messages();
        for (const std::string& message : messages) print_error(message);
        if (mistakes.is_full())
            print_note(fmt::format("It stopped at {} mistakes; there may be more.", messages.size()));
        if (json_) {
            JsonWriter json;
            write_texts(json.begin_object().field("ok", false), "errors", messages);
            print_json(json.end_object());
        }
        return std::nullopt;
    }

    ExitCode check(content::LoadedScene& loaded) const {
        // Some limits, such as how many bodies may overlap, show only when a world is made.
        const sim::World world(loaded.scene);
        std::ranges::move(content::structure_notes(world), std::back_inserter(loaded.notes));
        if (!loaded.rules.scripts.empty()) {
            server::run_game(loaded, {.ticks = 1}, [&](const server::Reports::Line& line) {
                if (line.severity != server::Severity::kInfo) loaded.warnings.push_back(line.text);
            });
        }
        for (const std::string& warning : loaded.warnings) print_warning(warning);
        if (json_) {
            print_json(as_json(loaded));
        } else {
            print_summary(loaded);
        }
        return ExitCode::kSuccess;
    }

    JsonWriter as_json(const content::LoadedScene& loaded) const {
        JsonWriter json;
        json.begin_object().field("ok", true).field("entities", loaded.scene.entities.size());
        json.field("seats", loaded.scene.seats.size()).field("commands", loaded.scene.commands.size());
        json.key("models").begin_array();
        for (const content::LoadedModel& model : loaded.models) {
            json.begin_object().field("file", model.file).field("triangles", model.triangles);
            json.key("size").begin_array().value(model.size.x).value(model.size.y).value(model.size.z).end_array();
            if (names_) write_texts(json, "nodes", model.nodes);
            if (names_) write_texts(json, "materials", model.materials);
            json.end_object();
        }
        write_texts(json.end_array(), "warnings", loaded.warnings);
        write_texts(json, "notes", loaded.notes);
        return json.end_object();
    }

    void print_summary(const content::LoadedScene& loaded) const {
        const sim::Scene& scene = loaded.scene;
        print_result(fmt::format(
            "{} is valid: {}, {}, {}", content::printable(scene_), counted(scene.entities.size(), "entity", "entities"),
            counted(scene.seats.size(), "seat", "seats"), counted(scene.commands.size(), "command", "commands")));
        for (const content::LoadedModel& model : loaded.models) {
            print_result(fmt::format("  {}: {}, {:.4g} x {:.4g} x {:.4g} m", model.file,
                                     counted(model.triangles, "triangle", "triangles"), model.size.x, model.size.y,
                                     model.size.z));
            if (!names_) continue;
            for (const std::string& name : model.nodes) print_result("    node      " + content::printable(name));
            for (const std::string& name : model.materials) print_result("    material  " + content::printable(name));
        }
        for (const std::string& note : loaded.notes) print_result("  " + note);
    }

    std::string scene_;
    bool names_ = false;
    bool json_ = false;
};

}  // namespace

void declare_trace_every(Options& options, std::int64_t& every) {
    options.integer("--trace-every N", every, 1, kMaxTick, "A line for every Nth tick, and the first and last");
}

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace crumple::cli
