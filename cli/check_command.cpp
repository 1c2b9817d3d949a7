#include "cli/check_command.h"

#include <fmt/core.h>

#include "cli/printing.h"
#include "content/scene/load_scene.h"
#include "content/text/text.h"
#include "sim/world/world.h"

namespace crumple::cli {
namespace {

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
            "Loads and bakes the scene with every model and type that it names. A mistake is named by file, line "
            "and key, and gives exit code 2. Warnings, such as a missing texture, go to standard error.");
        options.example("crumple check my.toml", "Counts what the scene holds, and gives each model's size in metres");
        options.example("crumple check my.toml --names", "Also shows the names inside its models");
    }

    ExitCode run() override {
        const content::LoadedScene loaded = content::load_scene(scene_);
        // Some limits, such as how many bodies may overlap, show only when a world is made.
        const sim::World world(loaded.scene);
        for (const std::string& warning : loaded.warnings) print_warning(warning);
        if (json_) {
            print_json(as_json(loaded));
        } else {
            print_summary(loaded);
        }
        return ExitCode::kSuccess;
    }

private:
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

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace crumple::cli
