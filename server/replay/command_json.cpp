#include "server/replay/command_json.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "content/breakables/break_settings.h"
#include "content/text/text.h"

namespace crumple::server {
namespace {

using protocol::Kind;
using protocol::Reflected;

/// The table inside `action`, however deeply its variants nest.
Reflected action_of(const sim::Command& command) {
    Reflected action = protocol::reflect(command)[0];
    while (action.kind() == Kind::kChoice) action = action.chosen().value();
    return action;
}

std::string snake_case(std::string_view name) {
    std::string words;
    for (const char letter : name) {
        if (letter >= 'A' && letter <= 'Z' && !words.empty()) words += '_';
        words += letter;
    }
    return content::lower_case(words);
}

void write_spawned(JsonWriter& json, const sim::EntityDef& def, const NamedJson& named);

/// A scene has no table for a struct within a command, such as its pose or controls, so their fields join the rest.
void write_fields(JsonWriter& json, const Reflected& table, const NamedJson& named) {
    constexpr auto kPostures = std::to_array<std::string_view>({"stand", "crouch", "prone"});
    for (std::size_t i = 0; i < table.size(); ++i) {
        const std::string_view name = table.type().members[i].name;
        const Reflected field = table[i];
        if (const auto* def = field.as<sim::EntityDef>()) {
            write_spawned(json, *def, named);
        } else if (field.type().name == "BreakableType" || field.as<sim::GroupOperation::Action>() != nullptr) {
            // The one is too large to show, and the other is the action's name.
        } else if (name == "from" && field.kind() == Kind::kTable) {
            named.write_value(json.key("from"), field[0]);
            named.write_value(json.key("rotation"), field[1]);
        } else if (field.kind() == Kind::kTable && field.as<sim::BreakableFlags>() == nullptr) {
            write_fields(json, field, named);
        } else if (field.as<sim::Source>() != nullptr) {
            json.field(name, content::source_names().at(field.bits()));
        } else if (field.as<sim::Posture>() != nullptr) {
            json.field(name, kPostures.at(field.bits()));
        } else if (field.kind() == Kind::kText) {
            json.bytes_field(name, field.text());
        } else {
            named.write_value(json.key(name), field);
        }
    }
}

void write_spawned(JsonWriter& json, const sim::EntityDef& def, const NamedJson& named) {
    const std::string_view type = def.kind.visit([](const auto& kind) { return kind.kTypeName; });
    json.field("name", def.name).field("kind", content::lower_case(type.substr(0, type.rfind("Def"))));
    write_fields(json, protocol::reflect(def.placement), named);
    named.write_value(json.key("tags"), protocol::reflect(def.tags));
    if (const auto* joint = def.kind.get_if<sim::JointDef>())
        json.field("body", joint->body.entity).field("to", joint->to.entity);
}

}  // namespace

std::string action_name(const sim::Command& command) {
    constexpr auto kOperations = std::to_array<std::string_view>(
        {"break_off", "delete", "damage", "restore", "unlatch", "start_animation", "stop_animation"});
    constexpr auto kOtherNames = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"AddBreakableType", "add_type"},
        {"ChangeBody", "set_body"},
        {"EnterVehicle", "enter"},
        {"JudgedRay", "raycast"},
        {"LeaveVehicle", "leave"},
        {"SetBreakableFlags", "set_flags"},
        {"Shove", "push"},
    });
    const Reflected action = action_of(command);
    if (const auto* operation = action.as<sim::GroupOperation>())
        return std::string(kOperations.at(static_cast<std::size_t>(operation->action)));
    if (const auto* change = action.as<sim::ChangeBody>(); change != nullptr && change->changes.tuning)
        return "tune_vehicle";
    if (const auto* spawn = action.as<sim::Spawn>()) {
        const auto* breakable = spawn->entity.kind.get_if<sim::BreakableDef>();
        if (breakable != nullptr && !breakable->awaits.empty()) return "spawn_breakable";
        if (spawn->entity.kind.holds<sim::JointDef>()) return "attach";
    }
    for (const auto& [type, name] : kOtherNames) {
        if (type == action.type().name) return std::string(name);
    }
    return snake_case(action.type().name);
}

void write_action(JsonWriter& json, const sim::Command& command, const NamedJson& named) {
    write_fields(json.begin_object(), action_of(command), named);
    json.end_object();
}

}  // namespace crumple::server
