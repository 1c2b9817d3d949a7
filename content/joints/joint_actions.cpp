#include "content/joints/joint_actions.h"

#include "content/joints/joint_table.h"
#include "content/scene/common_keys.h"

namespace crumple::content {
namespace {

sim::JointDef joint_named(const Field& name, const Targets& targets) {
    targets.of_kind<sim::JointDef>(name);
    return targets.entity(name).def.kind.get<sim::JointDef>();
}

sim::Command read_attach(const Field& action, const Targets& targets) {
    const Field name = action["name"];
    if (targets.has(name.name())) name.fail("is already in use");
    const sim::JointDef joint = read_joint_def(action, sim::JointKind::kRope);
    check_joint_sides(action, targets);
    return {sim::Spawn{{name.text(), read_placement(action), joint}}};
}

sim::Command read_wind(const Field& action, const Targets& targets) {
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

std::vector<ActionTable> joint_actions() {
    return {
        {"attach", Keys{"name", "position", "rotation"} + joint_keys(), read_attach},
        {"wind", {"target", "length", "speed"}, read_wind},
        {"cut", {"target", "at"}, read_cut},
        {"set_motor", {"target", "motor"}, read_set_motor},
    };
}

}  // namespace crumple::content
