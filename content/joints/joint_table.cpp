#include "content/joints/joint_table.h"

#include <set>

#include <fmt/core.h>

#include "content/reading/common_keys.h"
#include "content/text/text.h"
#include "sim/breakables/breakable_type.h"
#include "sim/joints/validation.h"

namespace crumple::content {
namespace {

using sim::JointKind;

constexpr double kMostStrength = 1e12;
constexpr Range kTetherLength{0, to_double(sim::limits::kJointReach), "m"};
constexpr Range kTravel = ranges::either_way(sim::limits::kJointReach, "m");
constexpr Range kHalfTurn{-180, 180, "degrees"};

const Keys& joint_types() {
    static const Keys names{"fixed", "hinge", "ball", "slider", "rod", "spring", "rope"};
    return names;
}

// Those that only some types have.
Keys keys_of_type(JointKind kind) {
    switch (kind) {
        case JointKind::kFixed:
            return {"break_torque"};
        case JointKind::kHinge:
        case JointKind::kSlider:
            return {"break_torque", "axis", "limits", "friction", "motor", "gear"};
        case JointKind::kBall:
            return {"break_torque", "axis", "limits", "friction", "motor", "cone"};
        case JointKind::kSpring:
            return {"length", "winch", "rope", "limits", "stiffness", "damping"};
        case JointKind::kRope:
            return {"length", "winch", "rope", "pulley"};
        default:
            return {"length", "winch", "rope"};
    }
}

void refuse_keys_of_other_types(const Field& table, JointKind kind) {
    const Keys own = keys_of_type(kind);
    for (const std::string_view key :
         keys_of_type(JointKind::kBall) + keys_of_type(JointKind::kSpring) + Keys{"gear", "pulley"}) {
        if (table[key] && std::ranges::count(own, key) == 0) {
            table[key].fail(fmt::format("is not for a joint of the type {}",
                                        in_quotes(joint_types()[static_cast<std::size_t>(kind)])));
        }
    }
}

bool turns(JointKind kind) { return kind == JointKind::kHinge || kind == JointKind::kBall; }

sim::Number read_place(const Field& place, JointKind kind) {
    if (turns(kind)) return place.angle(kHalfTurn);
    return place.quantity<sim::Number>(kind == JointKind::kSpring ? kTetherLength : kTravel);
}

Range effort_of(JointKind kind) { return {0, kMostStrength, turns(kind) ? "N m" : "N"}; }

sim::JointSide read_side(const Field& table, const std::string& key) {
    sim::JointSide side;
    if (key == "body" || table[key]) side.entity = table[key].name();
    const Field part = table[key + "_part"];
    const Field point = table[key + "_point"];
    for (const Field& detail : {part, point}) {
        if (detail && side.entity.empty()) detail.fail("needs `to`; `position` places an end in the world");
    }
    if (part)
        side.part = part.is<std::string>() ? part.name() : std::to_string(part.integer(0, sim::limits::kGroups - 1));
    if (point) side.point = point.vector<sim::Length>(kTravel);
    return side;
}

sim::Winch read_winch(const Field& table) {
    sim::Winch winch;
    table.allow_keys({"min", "max", "speed", "force"});
    table["min"].read(winch.shortest, kTetherLength);
    table["max"].read(winch.longest, kTetherLength);
    if (winch.shortest > winch.longest) table["min"].fail("must not be more than max");
    table["speed"].read(winch.speed, ranges::kSpeed);
    if (table["force"]) winch.force = table["force"].quantity<sim::Force>({0, kMostStrength, "N"});
    return winch;
}

// The gear or the pulley, which may be absent.
Field coupling_of(const Field& table) { return table[table["pulley"] ? "pulley" : "gear"]; }

sim::CouplingDef read_coupling(const Field& table, JointKind kind) {
    table.allow_keys({"joint", "ratio"});
    sim::CouplingDef coupling{table["joint"].name()};
    table["ratio"].read(coupling.ratio, {sim::is_tether(kind) ? 0.001 : -1'000, 1'000, ""});
    if (std::abs(to_double(coupling.ratio)) < 0.000999) table["ratio"].fail("must be at least 0.001 in size");
    return coupling;
}

void read_joint_rules(const Field& table, sim::JointRules& rules) {
    if (const Field limits = table["limits"]) {
        const std::vector<Field> ends = limits.items(2, "[lowest, highest]");
        rules.limits = {read_place(ends[0], rules.kind), read_place(ends[1], rules.kind)};
        if (rules.limits->low > rules.limits->high) limits.fail("must have the lowest first");
    }
    if (const Field cone = table["cone"]) rules.cone = cone.angle({0, 180, "degrees"});
    table["friction"].read(rules.friction, effort_of(rules.kind));
    if (rules.kind == JointKind::kSpring)
        rules.stiffness = table["stiffness"].quantity<sim::Stiffness>({0, kMostStrength, "N/m"});
    table["damping"].read(rules.damping, {0, kMostStrength, "N s/m"});
    if (const Field force = table["break_force"])
        rules.break_force = force.quantity<sim::Force>({0, kMostStrength, "N"});
    if (const Field torque = table["break_torque"])
        rules.break_torque = torque.quantity<sim::Torque>({0, kMostStrength, "N m"});
    rules.collides = sim::is_tether(rules.kind);
    table["collide"].read(rules.collides);
}

void check_placing(const Field& table, const sim::JointDef& joint) {
    const bool is_tether = sim::is_tether(joint.rules.kind);
    if (joint.is_placed && (joint.to.point || (joint.body.point && !is_tether))) {
        table["position"].fail(fmt::format("and `{}_point` both place the same end", joint.to.point ? "to" : "body"));
    }
    if (is_tether && !joint.is_placed && joint.to.entity.empty())
        table.fail("needs `to` or `position` for its other end");
    if (joint.to.entity == joint.body.entity && joint.to.part == joint.body.part &&
        joint.to.point == joint.body.point) {
        table["to"].fail("must differ from `body`");
    }
}

sim::JointDef joint_named(const Field& name, const Targets& targets) {
    targets.of_kind<sim::JointDef>(name);
    return targets.entity(name).def.kind.get<sim::JointDef>();
}

// Each joint waits for the one that it is geared to, so those in a circle would never be made. `driven` has the names
// that are known to lead to a joint without a gear.
void check_gear_train(const Field& table, std::span<const sim::EntityDef> entities, std::set<std::string>& driven) {
    std::set<std::string> train;
    for (std::string name = table["name"].text(); !driven.contains(name);) {
        if (!train.insert(name).second)
            table["gear"]["joint"].fail("leads to a circle of gears; leave one of them out");
        const auto joint = std::ranges::lower_bound(entities, name, std::less<>(), &sim::EntityDef::name);
        const std::optional<sim::CouplingDef>& gear = joint->kind.get<sim::JointDef>().coupling;
        if (!gear) break;
        name = gear->joint;
    }
    driven.merge(train);
}

sim::Command read_attach(const Field& action, const Targets& targets) {
    const Field name = action["name"];
    if (targets.has(name.name())) name.fail("is already in use");
    const sim::JointDef joint = read_joint_def(action, sim::JointKind::kRope);
    check_joint_sides(action, targets);
    return {sim::Spawn{{name.text(), read_placement(action), joint}}};
}

sim::Command read_wind_action(const Field& action, const Targets& targets) {
    const Field target = action["target"];
    if (!sim::is_tether(joint_named(target, targets).rules.kind)) target.fail("is not a rope, a rod or a spring");
    sim::Wind wind{targets.entity(target).id};
    if (const Field speed = action["speed"]) wind.speed = speed.quantity<sim::Speed>(ranges::kSpeed);
    if (wind.speed != sim::Speed{}) {
        wind.length = action["length"].quantity<sim::Length>({0, to_double(sim::limits::kJointReach), "m"});
    }
    return {sim::JointCommand{wind}};
}

sim::Command read_cut(const Field& action, const Targets& targets) {
    sim::Cut cut{targets.of_kind<sim::JointDef>(action["target"])};
    action["at"].read(cut.at, ranges::kFraction);
    return {sim::JointCommand{cut}};
}

sim::Command read_set_motor(const Field& action, const Targets& targets) {
    const Field target = action["target"];
    const sim::JointDef joint = joint_named(target, targets);
    if (joint.rules.kind == sim::JointKind::kFixed || sim::is_tether(joint.rules.kind)) {
        target.fail("is not a hinge, a ball or a slider");
    }
    sim::SetMotor set{targets.entity(target).id};
    if (const Field motor = action["motor"]) set.motor = read_motor(motor, joint);
    return {sim::JointCommand{set}};
}

}  // namespace

const Keys& joint_keys() {
    static const Keys keys =
        Keys{"type", "body", "body_part", "body_point", "to", "to_part", "to_point", "break_force", "collide"} +
        keys_of_type(JointKind::kBall) + Keys{"length", "winch", "rope", "stiffness", "damping", "gear", "pulley"};
    return keys;
}

sim::JointMotor read_motor(const Field& table, const sim::JointDef& joint) {
    const JointKind kind = joint.rules.kind;
    table.allow_keys({"strength", "speed", "target", "pose", "frequency", "damping_ratio"});
    sim::JointMotor motor{table["strength"].quantity<sim::Number>(effort_of(kind))};
    const Keys aims{"speed", "target", "pose"};
    const Field aim = table[aims[table.one_of(aims)]];
    if (static_cast<bool>(table["pose"]) != (kind == JointKind::kBall)) {
        aim.fail("is not for this type of joint: a ball's motor has a `pose`, and others a `speed` or a `target`");
    }
    if (table["speed"]) {
        motor.speed = aim.quantity<sim::Number>(turns(kind) ? ranges::either_way(sim::limits::kAngularSpeed, "rad/s")
                                                            : ranges::either_way(sim::limits::kSpeed, "m/s"));
        for (const char* key : {"frequency", "damping_ratio"}) {
            if (table[key]) table[key].fail("is only for a `target` or a `pose`");
        }
    } else if (table["target"]) {
        motor.target = read_place(aim, kind);
    } else {
        const sim::Quat frame = sim::frame_along(joint.axis);
        motor.pose = sim::normalised(sim::inverse(frame) * aim.rotation() * frame);
    }
    table["frequency"].read(motor.frequency, {0.01, 1'000, "Hz"});
    table["damping_ratio"].read(motor.damping_ratio, {0, 100, ""});
    return motor;
}

sim::JointDef read_joint_def(const Field& table, std::optional<JointKind> kind) {
    sim::JointDef joint;
    joint.rules.kind = kind && !table["type"] ? *kind : static_cast<JointKind>(table["type"].choice(joint_types()));
    refuse_keys_of_other_types(table, joint.rules.kind);
    joint.body = read_side(table, "body");
    joint.to = read_side(table, "to");
    joint.is_placed = static_cast<bool>(table["position"]);
    check_placing(table, joint);
    read_joint_rules(table, joint.rules);
    if (const Field axis = table["axis"]) joint.axis = axis.direction();
    if (const Field motor = table["motor"]) joint.rules.motor = read_motor(motor, joint);
    if (const Field length = table["length"]) joint.length = length.quantity<sim::Length>(kTetherLength);
    if (const Field coupling = coupling_of(table)) joint.coupling = read_coupling(coupling, joint.rules.kind);
    joint.winch = read_winch(table["winch"]);
    if (const Field rope = table["rope"]) joint.rope = rope.name();
    return joint;
}

sim::EntityKind read_joint(const Field& table, SceneBuilder& /*builder*/) {
    return read_joint_def(table, std::nullopt);
}

void check_joint_sides(const Field& table, const Targets& targets) {
    for (const char* key : {"body", "to"}) {
        if (table[key])
            targets.of_kind<sim::BodyDef, sim::BreakableDef, sim::VehicleDef, sim::CharacterDef>(table[key]);
    }
    const Field coupling = coupling_of(table);
    if (!coupling) return;
    const Field name = coupling["joint"];
    const sim::JointDef other = joint_named(name, targets);
    if (table["pulley"]) {
        if (other.rules.kind != JointKind::kRope) name.fail("is not a rope");
        if (other.coupling) name.fail("has a pulley of its own; name it from only one of the two ropes");
    } else if (!sim::can_be_coupled(JointKind::kHinge, other.rules.kind)) {
        name.fail("is not a hinge or a slider");
    }
}

void check_joint_tables(const Field& tables, std::span<const sim::EntityDef> entities) {
    const Targets targets([&](std::string_view name) -> std::optional<sim::EntityRecord> {
        const auto found = std::ranges::lower_bound(entities, name, std::less<>(), &sim::EntityDef::name);
        if (found == entities.end() || found->name != name) return std::nullopt;
        return sim::EntityRecord{.def = *found};
    });
    std::set<std::string> reeved;
    std::set<std::string> driven;
    for (const Field& table : tables.items()) check_joint_sides(table, targets);
    for (const Field& table : tables.items()) {
        if (table["pulley"] && !reeved.insert(table["pulley"]["joint"].text()).second)
            table["pulley"]["joint"].fail("already shares a pulley with another rope");
        if (table["gear"]) check_gear_train(table, entities, driven);
        const auto place_of = [&](const char* key) { return targets.entity(table[key]).def.placement.pose.position; };
        const sim::WorldPoint far_end = table["position"] ? place_of("name") : place_of(table["to"] ? "to" : "body");
        if (sim::length(sim::offset_between(place_of("body"), far_end)) > sim::limits::kJointReach &&
            !table["to_point"]) {
            table["body"].fail("is over 1,000 m from the joint's other end");
        }
    }
}

std::vector<ActionTable> joint_actions() {
    return {
        {"attach", Keys{"name", "position", "rotation"} + joint_keys(), read_attach},
        {"wind", {"target", "length", "speed"}, read_wind_action},
        {"cut", {"target", "at"}, read_cut},
        {"set_motor", {"target", "motor"}, read_set_motor},
    };
}

}  // namespace crumple::content
