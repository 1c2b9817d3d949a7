#include "content/characters/character_table.h"

#include <fmt/core.h>

#include "content/characters/character_model.h"
#include "content/characters/ragdoll_file.h"
#include "content/reading/common_keys.h"
#include "content/reading/settings.h"
#include "sim/characters/ragdoll_build.h"
#include "sim/vehicles/vehicle_type.h"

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
    if (const Field aim = action["aim"]) {
        const std::vector<Field> angles = aim.items(2, "[yaw, pitch]");
        walk.intent.aim = {angles[0].angle(ranges::kDegrees), angles[1].angle({-90, 90, "degrees"})};
    }
    action["mantle"].read(walk.intent.mantle);
    return {sim::CharacterCommand{walk}};
}

std::optional<sim::PlaceIndex> read_place(const Field& place) {
    if (!place) return std::nullopt;
    return static_cast<sim::PlaceIndex>(place.integer(0, std::int64_t{sim::kMaxPlaces} - 1));
}

template <class Quantity>
std::optional<Quantity> read_if_given(const Field& field, const Range& range) {
    return field ? std::optional(field.quantity<Quantity>(range)) : std::nullopt;
}

sim::Command read_enter(const Field& action, const Targets& targets) {
    const Field vehicle = action["vehicle"];
    return {sim::CharacterCommand{sim::EnterVehicle{
        character_named(action, targets), vehicle ? targets.of_kind<sim::VehicleDef>(vehicle) : sim::EntityId::kNone,
        read_place(action["place"])}}};
}

sim::Command read_change_place(const Field& action, const Targets& targets) {
    return {sim::CharacterCommand{sim::ChangePlace{character_named(action, targets), read_place(action["place"])}}};
}

sim::Command read_pick_up(const Field& action, const Targets& targets) {
    const Field load = action["load"];
    return {sim::CharacterCommand{sim::PickUp{character_named(action, targets),
                                              load ? targets.of_kind<sim::BodyDef>(load) : sim::EntityId::kNone}}};
}

sim::Command read_drop(const Field& action, const Targets& targets) {
    return {sim::CharacterCommand{sim::Drop{character_named(action, targets)}}};
}

sim::Command read_toss(const Field& action, const Targets& targets) {
    return {sim::CharacterCommand{
        sim::Toss{character_named(action, targets), read_if_given<sim::Speed>(action["speed"], {0, 100, "m/s"})}}};
}

sim::Command read_tune_character(const Field& action, const Targets& targets) {
    const Range pace{0, to_double(sim::Intent::kFastest), "m/s"};
    return {sim::CharacterCommand{
        sim::TuneCharacter{character_named(action, targets), read_if_given<sim::Speed>(action["run_speed"], pace),
                           read_if_given<sim::Speed>(action["sprint_speed"], pace),
                           read_if_given<sim::Length>(action["jump_height"], {0, 100, "m"})}}};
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
    return {{"walk", {"target", "velocity", "jump", "posture", "aim", "mantle"}, read_walk},
            {"enter", {"target", "vehicle", "place"}, read_enter},
            {"change_place", {"target", "place"}, read_change_place},
            {"pick_up", {"target", "load"}, read_pick_up},
            {"drop", {"target"}, read_drop},
            {"toss", {"target", "speed"}, read_toss},
            {"tune_character", {"target", "run_speed", "sprint_speed", "jump_height"}, read_tune_character},
            {"leave", {"target"}, read_leave},
            {"ragdoll", {"target", "power", "limbs"}, read_fall},
            {"get_up", {"target"}, read_get_up}};
}

}  // namespace crumple::content
