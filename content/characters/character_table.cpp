#include "content/characters/character_table.h"

#include <fmt/core.h>

#include "content/characters/character_model.h"
#include "content/characters/ragdoll_file.h"
#include "content/reading/common_keys.h"
#include "content/reading/settings.h"
#include "sim/characters/ragdoll_build.h"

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

sim::Command read_fall(const Field& action, const Targets& targets) {
    sim::Ragdoll command{character_named(action, targets)};
    action["power"].read(command.power, ranges::kFraction);
    for (const auto& [limb, table] : action["limbs"].members()) {
        table.allow_keys({"rotation", "power"});
        sim::LimbPose& pose = command.limbs.emplace_back(sim::LimbPose{limb});
        if (table["rotation"]) pose.turn = table["rotation"].rotation();
        if (table["power"]) pose.power = table["power"].quantity<sim::Tuning>(ranges::kFraction);
    }
    return {sim::CharacterCommand{std::move(command)}};
}

sim::Command read_get_up(const Field& action, const Targets& targets) {
    return {sim::CharacterCommand{sim::GetUp{character_named(action, targets)}}};
}

sim::AssetId ragdoll_for(const Field& table, sim::Length height, SceneBuilder& builder) {
    const Field file = table["ragdoll"];
    const std::string key = fmt::format("ragdoll{}{}/{}/{}", height.raw, file.fingerprint(),
                                        table["model"].fingerprint(), table["cape"].fingerprint());
    return builder.asset_for(key, [&] {
        const RagdollDraft draft =
            read_character_look(table, read_ragdoll(file, to_double(height), builder), to_double(height), builder);
        return file.blame(
            [&] { return sim::Asset{sim::RagdollBuild(bake_ragdoll(draft), sim::Detail::kHigh).type()}; });
    });
}

}  // namespace

Keys character_keys() {
    Keys keys{"velocity", "seat", "layers", "collides_with", "group", "ragdoll", "detail", "model", "cape"};
    const sim::CharacterType type;
    sim::for_each_field(type, [&](std::string_view name, const auto&) { keys.push_back(name); });
    return keys;
}

sim::EntityKind read_character(const Field& table, SceneBuilder& builder) {
    sim::CharacterDef def{.filter = read_filter(table)};
    sim::for_each_field(def.type, [&](std::string_view name, auto& value) { read_setting(table[name], value); });
    check_settings(table, [&] { validate(def.type); });
    table["detail"].read(def.detail, {"high", "medium", "low"});
    def.ragdoll = ragdoll_for(table, def.type.height, builder);
    return def;
}

std::vector<ActionTable> character_actions() {
    return {{"walk", {"target", "velocity", "jump", "posture"}, read_walk},
            {"enter", {"target", "vehicle"}, read_enter},
            {"leave", {"target"}, read_leave},
            {"ragdoll", {"target", "power", "limbs"}, read_fall},
            {"get_up", {"target"}, read_get_up}};
}

}  // namespace crumple::content
