#include "sim/joints/joint_lanes.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "sim/joints/fine.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

bool needs_rows(const BuiltJoint& joint) {
    return joint.rules.kind != JointKind::kBall || joint.rules.limits || joint.rules.cone ||
           joint.drive_strength() > Number{};
}

// The place in JointImpulses::parts of a row that is not a lock.
std::size_t part_of_row(const JointBatch& batch, std::size_t row) {
    return batch.kind == JointBatch::Kind::kHinge && row == JointBatch::kHingeDrive ? 0 : row;
}

// An impulse times an inverse mass and 2^power, as a raw Speed. It is quicker than making the product first.
template <class Unit>
std::int32_t joint_lane_impulse(Wide<Unit> impulse, InverseMass inverse_mass, int power) {
    const std::int64_t mantissa = std::int64_t{impulse.mantissa()} * inverse_mass.mantissa();
    const int shift = std::clamp(-(impulse.exponent() + inverse_mass.exponent() + power + Speed::kFractionBits), 1, 63);
    constexpr std::int64_t kMost = JointBatch::kMostImpulse.raw;
    return static_cast<std::int32_t>(std::clamp(shift_round(mantissa, shift), -kMost, kMost));
}

template <class T>
T true_impulse(std::int64_t raw, Mass mass, int power) {
    return T::scaled(raw * mass.mantissa(), mass.exponent() + power - Speed::kFractionBits);
}

void set_half_angle(HalfAngleArrays& arrays, std::size_t lane, const SineCosine& angle) {
    arrays.sine[lane] = angle.sine.raw;
    arrays.cosine[lane] = angle.cosine.raw;
}

enum class Firmness : std::uint8_t { kUsual, kLone, kCalmLimb, kStruckLimb };

// As for contacts, the frequency is a share of the substep rate. At sqrt(2) / 2 pi, the swaying that two passes cannot
// resolve stops dying away. A joint that is its body's only one, on what cannot move, has none of that. A ragdoll that
// is being thrown about must not stretch, and can do without coming to rest for so long.
void set_firmness(JointBatch& batch, std::size_t lane, Firmness firmness) {
    const auto firmness_and_gain = [](Number frequency) {
        const Softness softness = Softness::of_frequency(frequency / 1_s, 2_number, 1_s);
        return std::pair(to<Ratio>(softness.mass_scale).raw,
                         to<Ratio>(softness.mass_scale * softness.bias_rate * 1_s).raw);
    };
    static const std::array values{firmness_and_gain(0.18_number), firmness_and_gain(0.4_number),
                                   firmness_and_gain(0.25_number), firmness_and_gain(1.5_number)};
    std::tie(batch.firmness[lane], batch.gain[lane]) = values[static_cast<std::size_t>(firmness)];
}

}  // namespace

int JointLanes::sort_of(const BuiltJoint& joint) {
    return needs_rows(joint) ? 1 + static_cast<int>(joint.rules.kind) : 0;
}

void JointLanes::add(JointBatch& batch, const JointPlan& plan, std::uint32_t place, const SolverView& view) {
    const PlannedJoint& joint = plan.joints()[place];
    CRUMPLE_ASSERT(batch.lanes < kBatchLanes && joint.joint->holds_point());
    const SolverBodies& bodies = view.bodies();
    const std::size_t lane = batch.lanes++;
    const std::uint32_t a = joint.ends[0].body, b = joint.ends[1].body;
    Lane& own = lanes_[lane] = {place, JointBatch::kLargestScale, bodies.inverse_masses[a] + bodies.inverse_masses[b]};
    own.mass = 1_number / own.inverse_mass;
    can_break_ = can_break_ || joint.joint->can_break();
    batch.body_a[lane] = static_cast<std::int32_t>(a);
    batch.body_b[lane] = static_cast<std::int32_t>(b);
    batch.ends[0].share[lane] = to<Ratio>(bodies.inverse_masses[a] / own.inverse_mass).raw;
    batch.ends[1].share[lane] = Ratio::one().raw - batch.ends[0].share[lane];
    for (const std::uint32_t body : {a, b}) {
        if (body != 0) own.lever_power = std::min(own.lever_power, bodies.bodies[body]->build.scale);
    }
    const Number substep = view.timing().substep() / 1_s;
    for (std::size_t end = 0; end < 2; ++end) {
        set_lane(batch.frames[end], lane, joint.ends[end].frame);
        if (joint.ends[end].body == 0) continue;
        const int scale = bodies.bodies[joint.ends[end].body]->build.scale;
        JointEndArrays& arrays = batch.ends[end];
        arrays.lever[lane] = Ratio::one().raw >> (scale - own.lever_power);
        arrays.half_turn[lane] = to<Ratio>(substep.times_power_of_two(-1 - scale)).raw;
        arrays.scale[lane] = to<Displacement>(scale_length(scale)).raw;
        set_lane(arrays.own_arm, lane, rescaled<JointArm>(joint.ends[end].arm, -scale));
    }

    own.is_limb = joint.joint->owner == JointOwner::kRagdoll;
    has_limbs_ = has_limbs_ || own.is_limb;
    set_firmness(batch, lane, plan.body(std::max(a, b)).may_quiver ? Firmness::kUsual : Firmness::kLone);
    if (needs_rows(*joint.joint)) add_rows(batch, lane, *joint.joint, view.timing());
}

void JointLanes::add_rows(JointBatch& batch, std::size_t lane, const BuiltJoint& joint, const Timing& timing) const {
    const JointRules& rules = joint.rules;
    const Lane& own = lanes_[lane];
    batch.kind = rules.kind == JointKind::kFixed   ? JointBatch::Kind::kWeld
                 : rules.kind == JointKind::kHinge ? JointBatch::Kind::kHinge
                                                   : JointBatch::Kind::kBall;
    const Number lever_rate = Number::scaled(timing.substep_rate(), own.lever_power);
    batch.lever_rate[lane] = to<Tuning>(lever_rate).raw;
    batch.widest_angle[lane] = to<JointAngle>(std::min(512_number / lever_rate, 2_number)).raw;
    batch.has_range[lane] = rules.limits ? 1 : 0;
    batch.has_cone[lane] = rules.cone ? 1 : 0;
    batch.has_limits = batch.has_limits || rules.limits || rules.cone;
    set_half_angle(batch.low, lane, joint.low);
    set_half_angle(batch.high, lane, joint.high);
    set_half_angle(batch.cone, lane, joint.cone);
    if (joint.drive_strength() == Number{}) return;

    batch.has_drives = true;
    batch.drive_bound[lane] =
        joint_lane_impulse(joint.drive_strength() * timing.substep(), own.inverse_mass, -own.lever_power);
    batch.is_servo[lane] = joint.servo ? 1 : 0;
    const Softness softness = joint.servo.value_or(Softness{});
    batch.drive_firmness[lane] = to<Ratio>(softness.mass_scale).raw;
    batch.drive_gain[lane] = to<Ratio>(softness.mass_scale * softness.bias_rate * timing.substep()).raw;
    if (joint.servo) {
        set_lane(batch.pose, lane, rules.motor->pose.value_or(Quat{joint.target.sine, {}, {}, joint.target.cosine}));
    } else if (rules.motor) {
        const Speed speed = to<Speed>(rules.motor->speed.times_power_of_two(own.lever_power) * 1_mps);
        batch.drive_speed[lane] = std::clamp(speed, -limits::kSpeed, limits::kSpeed).raw;
    }
}

void JointLanes::load(JointBatch& batch, const JointPlan& plan, const Rotors& rotors) {
    for (std::size_t lane = 0; lane < batch.lanes; ++lane) {
        Lane& own = lanes_[lane];
        const PlannedJoint& planned = plan.joints()[own.place];
        const JointImpulses& impulses = planned.joint->impulses;
        own.is_broken = false;
        batch.is_enabled[lane] = 1;
        // Ends that are further apart are drawn together as if they were this near.
        constexpr Coordinate kFurthest = Coordinate::of(40);
        const Vec3<Coordinate> offset = rotors.offset_across(planned);
        for (int axis = 0; axis < 3; ++axis) {
            batch.offset[axis][lane] = to<Displacement>(std::clamp(offset[axis], -kFurthest, kFurthest)).raw;
            batch.linear[axis][lane] = joint_lane_impulse(impulses.linear[axis], own.inverse_mass, 0);
        }
        if (!batch.has_rows()) continue;
        for (int axis = 0; axis < 3; ++axis)
            batch.angular[axis][lane] = joint_lane_impulse(impulses.angular[axis], own.inverse_mass, -own.lever_power);
        for (std::size_t row = batch.locks(); row < JointBatch::kRows; ++row) {
            batch.rows[row].impulse[lane] =
                joint_lane_impulse(impulses.parts[part_of_row(batch, row)], own.inverse_mass, -own.lever_power);
        }
        set_half_angle(batch.mark, lane, planned.joint->mark());
        for (std::size_t end = 0; end < 2; ++end) {
            if (planned.ends[end].body == 0) set_lane(batch.frames[end], lane, planned.ends[end].frame);
        }
    }
}

void JointLanes::stiffen_moving_limbs(JointBatch& batch, const SolverBodies& bodies,
                                      std::span<const std::uint8_t> is_pinched) {
    constexpr Speed kCalm = 0.25_mps;
    for (std::size_t lane = 0; has_limbs_ && lane < batch.lanes; ++lane) {
        Lane& own = lanes_[lane];
        if (!own.is_limb) continue;
        own.may_stiffen = is_pinched[batch.body_b[lane]] == 0;
        const Speed speed = std::max(largest_component(bodies.velocities[batch.body_a[lane]].linear),
                                     largest_component(bodies.velocities[batch.body_b[lane]].linear));
        set_firmness(batch, lane,
                     !own.may_stiffen ? Firmness::kUsual
                     : speed > kCalm  ? Firmness::kStruckLimb
                                      : Firmness::kCalmLimb);
    }
}

void JointLanes::stiffen_enabled_limbs(JointBatch& batch) const {
    for (std::size_t lane = 0; has_limbs_ && lane < batch.lanes; ++lane) {
        if (batch.is_enabled[lane] != 0 && lanes_[lane].may_stiffen) set_firmness(batch, lane, Firmness::kStruckLimb);
    }
}

JointImpulses JointLanes::impulses_in(const LaneArray3& linear, const LaneArray3* angular, std::size_t lane,
                                      int power) const {
    const Lane& own = lanes_[lane];
    JointImpulses impulses;
    for (int axis = 0; axis < 3; ++axis) {
        impulses.linear[axis] = true_impulse<Impulse>(linear[axis][lane], own.mass, power);
        if (angular == nullptr) continue;
        impulses.angular[axis] =
            true_impulse<AngularImpulse>((*angular)[axis][lane], own.mass, power + own.lever_power);
    }
    return impulses;
}

bool JointLanes::give_way_if_overloaded(JointBatch& batch, const JointPlan& plan, const SolverView& view) {
    if (!can_break_) return false;
    batch.returned = {};
    for (std::size_t lane = 0; lane < batch.lanes; ++lane) {
        const BuiltJoint& joint = *plan.joints()[lanes_[lane].place].joint;
        if (batch.is_enabled[lane] == 0 || !joint.can_break()) continue;
        const bool has_torque = joint.rules.break_torque.has_value();
        const Number share = joint.share_held(
            impulses_in(batch.linear_spent, has_torque ? &batch.angular_spent : nullptr, lane, JointBatch::kSpentShift),
            impulses_in(batch.linear, has_torque ? &batch.angular : nullptr, lane, 0), view.timing().tick());
        batch.returned[lane] = to<Ratio>(1_number - share).raw;
    }
    if (batch.returned == LaneArray{}) return false;
    view.tools().kernels.joints->give_way(view.tools().context, nullptr, {&batch, 1});
    for (std::size_t lane = 0; lane < batch.lanes; ++lane) {
        if (batch.returned[lane] == 0) continue;
        const Ratio held = Ratio::one() - Ratio{batch.returned[lane]};
        for (int axis = 0; axis < 3; ++axis) {
            batch.linear_spent[axis][lane] += (Speed{batch.linear[axis][lane] >> JointBatch::kSpentShift} * held).raw;
            batch.linear[axis][lane] = batch.angular[axis][lane] = 0;
        }
        for (JointRowArrays& row : batch.rows) row.impulse[lane] = 0;
        lanes_[lane].is_broken = true;
    }
    return true;
}

JointOutcome JointLanes::outcome(const JointBatch& batch, std::size_t lane, const JointPlan& plan, const Rotors& rotors,
                                 const SolverBodies& bodies) const {
    const Lane& own = lanes_[lane];
    const PlannedJoint& planned = plan.joints()[own.place];
    const BuiltJoint& joint = *planned.joint;
    JointOutcome outcome{.impulses = impulses_in(batch.linear, batch.has_rows() ? &batch.angular : nullptr, lane, 0),
                         .load = {.joint = joint.id, .owner = joint.owner, .broke = own.is_broken}};
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t before = std::int64_t{batch.linear_spent[axis][lane]} * (1 << JointBatch::kSpentShift);
        outcome.load.impulse[axis] = true_impulse<Impulse>((before + batch.linear[axis][lane]) / 8, own.mass, 3);
    }
    if (!batch.has_rows()) return outcome;
    for (std::size_t row = batch.locks(); row < JointBatch::kRows; ++row) {
        if (!batch.has_row(row)) continue;
        outcome.impulses.parts[part_of_row(batch, row)] =
            true_impulse<Number>(batch.rows[row].impulse[lane], own.mass, own.lever_power);
    }
    if (joint.rules.limits) outcome.lean = joint.lean_at({{batch.mark.sine[lane]}, {batch.mark.cosine[lane]}});
    if (batch.kind != JointBatch::Kind::kHinge) return outcome;
    outcome.load.turn_before = rotors.first_turn(planned);
    if (!joint.rules.motor || joint.servo || own.is_broken || !batch.has_drives) return outcome;
    const LaneArray3& axis = batch.rows[JointBatch::kHingeDrive].axis;
    const auto spin_of = [&](std::uint32_t body) {
        if (body == 0) return Number{};
        const Speed spin =
            dot(bodies.velocities[body].angular, Direction{{axis[0][lane]}, {axis[1][lane]}, {axis[2][lane]}});
        return number_of(spin).times_power_of_two(-bodies.bodies[body]->build.scale);
    };
    outcome.load.is_driving =
        makes_way(joint.rules.motor->speed, spin_of(planned.ends[1].body) - spin_of(planned.ends[0].body));
    return outcome;
}

}  // namespace crumple::sim
