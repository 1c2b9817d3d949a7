#include "content/breakables/breakable_table.h"

#include "content/breakables/authored_type.h"
#include "content/breakables/baked_file.h"
#include "content/breakables/break_settings.h"
#include "content/breakables/fractured_type.h"
#include "content/breakables/group_keys.h"
#include "content/breakables/presets.h"
#include "content/reading/common_keys.h"
#include "sim/breakables/blueprint.h"

namespace crumple::content {
namespace {

BakedType bake_type(const Field& table, SceneBuilder& builder) {
    const Field material = table["material"];
    if (table.one_of({"shape", "type"}) == 0)
        return read_fractured_type(table, read_substance(material, builder), builder);
    if (table["fracture"]) table["fracture"].fail("is only for a `shape`; a type says how it breaks");
    const Field type = table["type"];
    if (type.is<Value::Table>()) return read_authored_type(type, material, builder);
    if (const Field own = builder.root()["types"][type.text()]) return read_authored_type(own, material, builder);
    if (std::optional<BakedType> baked = read_baked_type(type, material, builder)) return std::move(*baked);
    const Document document = type.open("breakables");
    return read_authored_type(Field(document), material, builder);
}

using Action = sim::GroupOperation::Action;

constexpr Range kDamage{0, to_double(sim::limits::kHealth), ""};

sim::Command command_of(sim::BreakableCommand action) { return {std::move(action)}; }

// A name or an index. Empty if it is absent.
std::string read_group_name(const Field& group) {
    if (!group) return {};
    return group.is<std::string>() ? group.name() : std::to_string(group.integer(0, sim::limits::kGroups - 1));
}

template <Action kAction>
sim::Command read_operation(const Field& action, const Targets& targets) {
    sim::GroupOperation operation{kAction, targets.of_kind<sim::BreakableDef>(action["target"]),
                                  read_group_name(action["group"])};
    if (kAction == Action::kDamage) operation.amount = action["amount"].quantity<sim::Tuning>(kDamage);
    return command_of(operation);
}

sim::Command read_shot(const Field& action, const Targets& targets) {
    sim::Shot shot{action["from"].vector<sim::Coordinate>(ranges::kCoordinate),
                   action["to"].vector<sim::Coordinate>(ranges::kCoordinate)};
    if (shot.from == shot.to) action["to"].fail("must differ from `from`");
    action["source"].read(shot.source, source_names());
    action["impulse"].read(shot.impulse, {0, 1e9, "N s"});
    action["damage"].read(shot.damage, kDamage);
    action["radius"].read(shot.radius, {0, 100, "m"});
    if (const Field by = action["by"]) shot.by = targets.entity(by).id;
    action["id"].read(shot.id, 0, UINT32_MAX);
    return {shot};
}

sim::Command read_push(const Field& action, const Targets& targets) {
    sim::Shove shove{targets.entity(action["target"]).id, read_group_name(action["part"])};
    if (const Field point = action["point"]) shove.point = point.vector<sim::Coordinate>(ranges::kCoordinate);
    if (action.one_of({"impulse", "force"}) == 0) {
        if (action["seconds"]) action["seconds"].fail("is only for a force");
        shove.impulse = action["impulse"].vector<sim::Impulse>({-1e12, 1e12, "N s"});
    } else {
        shove.force = action["force"].vector<sim::Force>({-1e12, 1e12, "N"});
        shove.duration = action["seconds"].quantity<sim::Duration>({0, 86'400, "s"});
    }
    return {shove};
}

sim::Command read_set_flags(const Field& action, const Targets& targets) {
    return command_of(
        sim::SetBreakableFlags{targets.of_kind<sim::BreakableDef>(action["target"]), read_instance_keys(action).flags});
}

sim::Command read_tune_breaking(const Field& action, const Targets& /*targets*/) {
    return command_of(sim::TuneBreaking{read_break_tuning(action)});
}

sim::Command read_cap_breaks(const Field& action, const Targets& /*targets*/) {
    return command_of(sim::CapBreaks{static_cast<std::uint32_t>(action["cap"].integer(0, kHighestBreakCap))});
}

sim::Command read_tune_preset(const Field& action, const Targets& /*targets*/) {
    sim::Resistance read;
    read_resistance(action, read);
    const auto if_given = [&](const char* key, auto value) {
        return action[key] ? std::optional(value) : std::nullopt;
    };
    return command_of(sim::TunePreset{action["name"].name(), if_given("toughness", read.toughness),
                                      if_given("strength", read.strength), if_given("compression", read.compression),
                                      if_given("wear_threshold", read.wear_threshold),
                                      if_given("crack_radius", read.crack_radius)});
}

// The action is a little scene of its own, so that it reads the same in a file and over HTTP.
sim::Command read_add_type(const Field& action, const Targets& targets) {
    const Document document = action.copy();
    SceneBuilder builder(document);
    sim::AddBreakableType addition{action["name"].name(), read_type(builder.root(), builder),
                                   builder.settings().surfaces};
    action.blame([&] { return sim::Blueprint(*addition.type).size(); });
    targets.add_looks(builder.looks().take_for_type(addition.name));
    return command_of(std::move(addition));
}

sim::Command read_spawn_breakable(const Field& action, const Targets& targets) {
    const Field name = action["name"];
    if (targets.has(name.name())) name.fail("is already in use");
    sim::BreakableDef breakable = read_instance_keys(action);
    breakable.awaits = action["type"].name();
    return {sim::Spawn{{name.text(), read_placement(action), breakable}}};
}

sim::Command read_set_players(const Field& action, const Targets& targets) {
    sim::SetPlayers players;
    for (const Field& name : action["entities"].items()) {
        if (players.entities.size() == sim::SetPlayers::kMaxPlayers) name.fail("is past the limit of 1,024 players");
        players.entities.push_back(targets.entity(name).id);
    }
    return {players};
}

}  // namespace

const Keys& breakable_keys() {
    static const Keys keys{"shape",  "type",   "awaits", "material", "fracture",
                           "anchor", "bonded", "flags",  "velocity", "angular_velocity"};
    return keys;
}

sim::BreakableType read_type(const Field& table, SceneBuilder& builder) {
    BakedType baked = bake_type(table, builder);
    if (!baked.look.meshes.empty()) builder.looks().give(std::move(baked.look));
    return std::move(baked.type);
}

sim::BreakableDef read_instance_keys(const Field& table) {
    sim::BreakableDef breakable;
    if (const Field anchor = table["anchor"]) {
        sim::Anchors& on = breakable.anchors = {};
        bool none = false;
        read_switches(anchor, {"bottom", "top", "right", "left", "back", "front", "none"},
                      {&on.bottom, &on.top, &on.right, &on.left, &on.back, &on.front, &none});
        if (none && on.any()) anchor.fail(R"(cannot have both "none" and a side)");
    }
    table["bonded"].read(breakable.bonded);
    sim::BreakableFlags& flags = breakable.flags;
    read_switches(
        table["flags"], {"no_activation", "no_breaking", "no_damage", "owned", "sustained_contacts"},
        {&flags.no_activation, &flags.no_breaking, &flags.no_damage, &flags.owned, &flags.sustained_contacts});
    if (const Field awaits = table["awaits"]) breakable.awaits = awaits.name();
    const sim::Placement placement = read_placement(table);
    if (breakable.anchors.any() && placement != sim::Placement{placement.pose}) {
        table["anchor"].fail(R"(must be "none" for a breakable that has a velocity)");
    }
    return breakable;
}

sim::EntityKind read_breakable(const Field& table, SceneBuilder& builder) {
    sim::BreakableDef breakable = read_instance_keys(table);
    const Keys sources{"shape", "type", "awaits"};
    const Field source = table[sources[table.one_of(sources)]];
    if (!breakable.awaits.empty()) {
        for (const char* key : {"material", "fracture"}) {
            if (table[key]) table[key].fail("belongs with the type that this awaits");
        }
        return breakable;
    }
    std::string key = breakable.anchors.any() ? "anchored breakable" : "free breakable";
    for (const char* name : {"shape", "type", "material", "fracture"}) key += table[name].fingerprint();
    breakable.type = builder.asset_for(key, [&] {
        sim::BreakableType type = read_type(table, builder);
        source.blame([&] { sim::Blueprint(type).require_fit(breakable.anchors); });
        return sim::Asset{std::move(type)};
    });
    return breakable;
}

std::vector<ActionTable> breakable_actions() {
    return {
        {"break_off", {"target", "group"}, read_operation<Action::kBreakOff>},
        {"delete", {"target", "group"}, read_operation<Action::kDelete>},
        {"damage", {"target", "group", "amount"}, read_operation<Action::kDamage>},
        {"restore", {"target", "group"}, read_operation<Action::kRestore>},
        {"unlatch", {"target", "group"}, read_operation<Action::kUnlatch>},
        {"start_animation", {"target", "group"}, read_operation<Action::kStart>},
        {"stop_animation", {"target", "group"}, read_operation<Action::kStop>},
        {"shot", {"from", "to", "source", "impulse", "damage", "radius", "by", "id"}, read_shot},
        {"push", {"target", "part", "point", "impulse", "force", "seconds"}, read_push},
        {"set_flags", {"target", "flags"}, read_set_flags},
        {"tune_breaking", break_tuning_keys(), read_tune_breaking},
        {"tune_preset", resistance_keys() + Keys{"name"}, read_tune_preset},
        {"cap_breaks", {"cap"}, read_cap_breaks},
        {"add_type", {"name", "type", "shape", "material", "fracture", "preset"}, read_add_type},
        {"spawn_breakable",
         {"name", "type", "anchor", "bonded", "flags", "position", "rotation", "velocity", "angular_velocity"},
         read_spawn_breakable},
        {"set_players", {"entities"}, read_set_players},
    };
}

}  // namespace crumple::content
