#include "sim/joints/validation.h"

#include "sim/math/aabb.h"
#include "sim/math/checks.h"
#include "sim/math/limits.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

constexpr Number kStrongestJoint = Number::of(1'000'000) * Number::of(1'000'000'000);
// A little over, so that 180 degrees is within it however it was rounded.
constexpr Number kHalfTurn = wide(kPi) * 1.000001_number;

template <class Unit>
bool is_strength(Wide<Unit> value) {
    const Number size = value / Wide<Unit>::of(1);
    return size >= Number{} && size <= kStrongestJoint;
}

bool turns(JointKind kind) { return kind == JointKind::kHinge || kind == JointKind::kBall; }

Number furthest_place(JointKind kind) { return turns(kind) ? kHalfTurn : limits::kJointReach / 1_m; }

void validate_motor(const JointMotor& motor, JointKind kind) {
    require(turns(kind) || kind == JointKind::kSlider, "only a hinge, a ball or a slider can have a motor");
    require(is_strength(motor.strength), "a motor's strength must be from 0 to 1e15");
    require(motor.pose.has_value() == (kind == JointKind::kBall), "a ball's motor needs a pose, and no other has one");
    require(!motor.pose || (is_unit(*motor.pose) && !motor.target), "a ball's motor needs a unit quaternion alone");
    require(abs(motor.speed) <= Number::of(turns(kind) ? 1'000 : 500), "a motor's speed is out of range");
    require(abs(motor.target.value_or(Number{})) <= furthest_place(kind), "a motor's target is out of range");
    require(motor.frequency >= Frequency::of(1, 128) && motor.frequency <= Frequency::of(1'000),
            "a motor's frequency must be from 0.01 to 1,000 Hz");
    require(motor.damping_ratio >= Number{} && motor.damping_ratio <= 100_number,
            "a motor's damping ratio must be from 0 to 100");
}

bool is_within(const Offset& point, Length reach) { return Aabb{}.inflated(reach).contains({point, point}); }

}  // namespace

void validate(const JointRules& rules) {
    const JointKind kind = rules.kind;
    require(kind <= last_value(kind), "the kind of joint is unknown");
    const bool moves_freely = turns(kind) || kind == JointKind::kSlider;
    if (rules.limits) {
        require(moves_freely || kind == JointKind::kSpring, "this kind of joint has no limits");
        require(rules.limits->low <= rules.limits->high, "a joint's low limit must not be above its high one");
        require(std::max(abs(rules.limits->low), abs(rules.limits->high)) <= furthest_place(kind),
                "a joint's limits must be within 180 degrees or 1,000 m");
    }
    if (rules.cone) {
        require(kind == JointKind::kBall, "only a ball has a cone");
        require(*rules.cone >= Angle{} && wide(*rules.cone) <= kHalfTurn, "a cone must be from 0 to 180 degrees");
    }
    require(is_strength(rules.friction), "a joint's friction must be from 0 to 1e15");
    require(moves_freely || rules.friction == Number{}, "only a hinge, a ball or a slider has friction");
    if (rules.motor) validate_motor(*rules.motor, kind);
    require(rules.length >= Length{} && rules.length <= limits::kJointReach, "a tether may be from 0 to 1,000 m long");
    require(is_strength(rules.stiffness) && is_strength(rules.damping),
            "a spring's stiffness and damping must be from 0 to 1e15");
    require(is_strength(rules.break_force.value_or(Force{})) && is_strength(rules.break_torque.value_or(Torque{})),
            "a joint's strength must be from 0 to 1e15");
}

void validate_ratio(Number ratio, JointKind kind) {
    require(can_be_coupled(kind, kind), "only a hinge or a slider can have a gear, and only a rope a pulley");
    const Number size = is_tether(kind) ? ratio : abs(ratio);
    require(size >= 0.000999_number && size <= 1'000_number,
            "the ratio of a gear or a pulley must be from 0.001 to 1,000 in size, and a pulley's must be positive");
}

bool can_be_coupled(JointKind kind, JointKind other) {
    const auto has_one_freedom = [](JointKind each) { return each == JointKind::kHinge || each == JointKind::kSlider; };
    return kind == JointKind::kRope ? other == kind : has_one_freedom(kind) && has_one_freedom(other);
}

void validate(const Joint& joint) {
    if (joint.coupling) validate_ratio(joint.coupling->ratio, joint.rules.kind);
    require(abs(joint.slip) <= 1_number && (!joint.coupling || joint.coupling->joint < joint.id),
            "a joint has an impossible coupling");
    validate(joint.rules);
    for (const JointEnd& end : joint.ends) {
        const bool is_near = end.body == BodyId::kNone ? is_within(end.point, to<Length>(limits::kCoordinate) * 4)
                                                       : is_within_reach(end.point, Motion::kStatic);
        require(is_near && is_unit(end.frame), "a joint has an impossible end");
    }
    require(abs(joint.winding) <= limits::kSpeed, "a winch is too fast");
}

bool is_within_reach(const Offset& point, Motion motion) {
    return is_within(point, motion == Motion::kStatic ? limits::kMaxStaticSize : limits::kJointReach);
}

}  // namespace crumple::sim
