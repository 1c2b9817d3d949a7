#include "content/characters/character_table.h"

#include "content/scene/common_keys.h"
#include "content/vehicles/settings.h"

namespace crumple::content {
namespace {

sim::EntityId character_named(const Field& action, const Targets& targets) {
    return targets.of_kind<sim::CharacterDef>(action["target"]);
}

sim::Command read_walk(const Field& action, const Targets& targets) {
    sim::Walk walk{character_named(action, targets)};
    if (const Field velocity = action["velocity"])
        walk.intent.velocity =
            from_double<sim::Speed>(velocity.vec3_of_length({0, to_double(sim::Intent::kFastest), "m/s"}));
    action["jump"].read(walk.intent.jump);
    action["posture"].read(walk.intent.posture, {"stand", "crouch", "prone"});
    return {sim::CharacterCommand{walk}};
}

sim::Command read_enter(const Field& action, const Targets& targets) {
    const Field vehicle = action["vehicle"];
    return {sim::CharacterCommand{sim::EnterVehicle{
        character_named(action, targets), vehicle ? targets.of_kind<sim::VehicleDef>(vehicle) : sim::EntityId::kNone}}};
}

sim::Command read_leave(const Field& action, const Targets& targets) {
    return {sim::CharacterCommand{sim::LeaveVehicle{character_named(action, targets)}}};
}

}  // namespace

Keys character_keys() {
    Keys keys{"velocity", "seat", "layers", "collides_with", "group"};
    const sim::CharacterType type;
    sim::for_each_field(type, [&](std::string_view name, const auto&) { keys.push_back(name); });
    return keys;
}

sim::EntityKind read_character(const Field& table, SceneBuilder& /*builder*/) {
    sim::CharacterDef def{.filter = read_filter(table)};
    sim::for_each_field(def.type, [&](std::string_view name, auto& value) { read_setting(table[name], value); });
    check_settings(table, [&] { validate(def.type); });
    return def;
}

std::vector<ActionTable> character_actions() {
    return {{"walk", {"target", "velocity", "jump", "posture"}, read_walk},
            {"enter", {"target", "vehicle"}, read_enter},
            {"leave", {"target"}, read_leave}};
}

}  // namespace crumple::content
