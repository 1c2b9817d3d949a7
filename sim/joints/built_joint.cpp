#include "sim/joints/built_joint.h"

#include <algorithm>

namespace crumple::sim {
namespace {

constexpr Ratio kRootOfHalf = 0.70710678_ratio;

template <class T>
Number share_that_fits(const Vec3<T>& spent, const Vec3<T>& impulse, T budget) {
    const Vec3<T> sum = spent + impulse;
    if (largest_component(sum) * 2 <= budget || length(sum) <= budget) return 1_number;
    return std::clamp((budget - length(spent)) / length(impulse), Number{}, 0.999999_number);
}

}  // namespace

void BuiltJoint::update_build(const Timing& timing) {
    const auto halved = [](Number angle) { return sine_cosine(to<Angle>(angle / 2)); };
    const bool turns = rules.kind == JointKind::kHinge || rules.kind == JointKind::kBall;
    if (turns && rules.limits) {
        low = halved(rules.limits->low);
        high = halved(rules.limits->high);
        middle = halved((rules.limits->low + rules.limits->high) / 2);
    }
    if (rules.cone) cone = halved(*rules.cone);
    const std::optional<JointMotor>& motor = rules.motor;
    target = halved(turns && motor ? motor->target.value_or(Number{}) : Number{});
    servo.reset();
    if (motor && (motor->target || motor->pose))
        servo = Softness::of_frequency(motor->frequency, motor->damping_ratio, timing.substep());
}

// A quarter of a turn from the middle, on the side that it leans to.
SineCosine BuiltJoint::mark() const {
    if (!rules.limits) return target;
    if (lean == Lean::kNone) return middle;
    const Ratio sine = lean == Lean::kHigh ? kRootOfHalf : -kRootOfHalf;
    return {middle.sine * kRootOfHalf + middle.cosine * sine, middle.cosine * kRootOfHalf - middle.sine * sine};
}

Lean BuiltJoint::lean_at(const SineCosine& twist) const {
    const Ratio sine = twist.sine * middle.cosine - twist.cosine * middle.sine;
    const Ratio cosine = twist.cosine * middle.cosine + twist.sine * middle.sine;
    // A joint that has been forced far past a narrow range comes back the shorter way.
    const bool is_wide = rules.limits && rules.limits->high - rules.limits->low > wide(kPi);
    if (!is_wide || abs(sine) <= cosine) return Lean::kNone;
    return sine > Ratio{} ? Lean::kHigh : Lean::kLow;
}

Number BuiltJoint::share_held(const JointImpulses& spent, const JointImpulses& now, Duration tick) const {
    Number share = 1_number;
    if (rules.break_force) share = share_that_fits(spent.linear, now.linear, *rules.break_force * tick);
    if (rules.break_torque)
        share = std::min(share, share_that_fits(spent.angular, now.angular, *rules.break_torque * tick));
    return share;
}

bool makes_way(Number wanted, Number actual) {
    constexpr Number kCreep = 0.0005_number;
    return wanted != Number{} && (wanted > Number{} ? actual : -actual) > std::min(kCreep, abs(wanted) / 2);
}

}  // namespace crumple::sim
