// A joint, and what the solver works out from it.
#pragma once

#include <array>
#include <optional>

#include "sim/dynamics/constraint.h"
#include "sim/joints/joint.h"
#include "sim/math/prefetch.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {

/// A joint, and what follows from its rules alone.
struct BuiltJoint : Joint {
    /// The places in JointImpulses::parts.
    static constexpr std::size_t kGearPart = 1;
    static constexpr std::size_t kFirstLimitPart = 3;

    /// Call after a change of rules.
    void update_build(const Timing& timing);

    /// What every tick reads and writes.
    void prefetch_state() const {
        prefetch(this);
        prefetch(&impulses, 3 * kCacheLineBytes);
    }
    /// Whether it holds its ends at one point.
    bool holds_point() const { return rules.kind <= JointKind::kBall; }
    bool can_break() const { return rules.break_force || rules.break_torque; }
    /// Of its motor, or else of its friction.
    Number drive_strength() const { return rules.motor ? rules.motor->strength : rules.friction; }
    /// Half of an angle that its twist is within half a turn of, as the tick begins.
    SineCosine mark() const;
    Lean lean_at(const SineCosine& twist) const;
    /// The share of this substep's impulses that it has the strength for, on top of those of the tick so far.
    Number share_held(const JointImpulses& spent, const JointImpulses& now, Duration tick) const;

    /// The part of its set's hash that is due to what changes in every tick.
    std::uint64_t impulses_hash = 0;
    /// Of half of each angle, as a quaternion has them. `middle` is between the limits.
    SineCosine low, high, middle, cone, target;
    /// Of a motor with a target or a pose.
    std::optional<Softness> servo;
};

/// What a tick made of a joint.
struct JointOutcome {
    JointImpulses impulses;
    Lean lean = Lean::kNone;
    Number slip;
    JointLoad load;
};

/// Whether a motor that is asked for one speed, and has another, moves the way that it wants to.
bool makes_way(Number wanted, Number actual);

}  // namespace crumple::sim
