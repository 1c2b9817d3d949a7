#include "sim/joints/rubble_bars.h"

#include <algorithm>

#include "sim/joints/fine.h"

namespace crumple::sim {

void RubbleBars::prepare(const JointPlan& plan, const SolverView& view) {
    const Duration substep = view.timing().substep();
    bars_.clear();
    for (const std::uint32_t place : plan.rubble_bars()) {
        const BuiltJoint& joint = *plan.joints()[place].joint;
        const JointRules& rules = joint.rules;
        bars_.push_back({.joint = &joint,
                         .spring = rules.stiffness * substep,
                         .firmness = (rules.damping + rules.stiffness * substep) * substep,
                         .strength = rules.break_force ? *rules.break_force * view.timing().tick() : Impulse::largest(),
                         .impulse = in_units<Impulse>(joint.impulses.parts[0])});
    }
}

void RubbleBars::warm_start(const JointPlan& plan, const Rotors& rotors, SolverView& view) {
    for (std::size_t index = 0; index < bars_.size(); ++index) {
        Bar& bar = bars_[index];
        if (bar.is_broken) continue;
        const PlannedJoint& joint = plan.joints()[plan.rubble_bars()[index]];
        const auto end_of = [&](const PlannedEnd& end) -> AxisRow::End {
            return {SolverIndex{end.body}, end.body == 0 ? Offset{} : rotate(rotors.rotation(end.body), end.arm),
                    rotors.pose(end.body).inverse_inertia};
        };
        const AxisRow::End first = end_of(joint.ends[0]);
        const AxisRow::End second = end_of(joint.ends[1]);
        const Vec3<Displacement> moved = view.translation(second.index) - view.translation(first.index);
        const Polar<Length> line =
            polar(to<Length>(rotors.offset_across(joint) + to<Coordinate>(moved)) + second.arm - first.arm);
        bar.axis = line.length > Length{} ? line.direction : kAxisY;
        bar.row = AxisRow(view, first, second, bar.axis);
        bar.stretch = line.length - bar.joint->rules.length;
        bar.row.apply(view, bar.impulse);
    }
}

void RubbleBars::solve(SolverView& view) {
    for (Bar& bar : bars_) {
        if (bar.is_broken) continue;
        const Impulse excess = bar.impulse + bar.spring * bar.stretch + bar.firmness * bar.row.speed(view);
        Impulse wanted = bar.impulse - excess * bar.row.mass() / (bar.row.mass() + bar.firmness);
        bar.is_broken = abs(bar.spent + wanted) > bar.strength;
        if (bar.is_broken) wanted = std::clamp(bar.spent + wanted, -bar.strength, bar.strength) - bar.spent;
        bar.row.apply(view, wanted - bar.impulse);
        bar.spent += wanted;
        bar.impulse = bar.is_broken ? Impulse{} : wanted;
    }
}

JointOutcome RubbleBars::outcome(std::size_t index) const {
    const Bar& bar = bars_[index];
    return {.impulses = {.linear = along(bar.axis, bar.impulse), .parts = {number_of(bar.impulse)}},
            .load = {.joint = bar.joint->id,
                     .owner = bar.joint->owner,
                     .impulse = along(bar.axis, bar.spent),
                     .broke = bar.is_broken}};
}

}  // namespace crumple::sim
