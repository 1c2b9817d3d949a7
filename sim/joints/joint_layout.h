// The rows that each kind of joint is made of.
#pragma once

#include "sim/joints/joint.h"
#include "sim/joints/joint_rows.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {

/// A joint, and what follows from its rules alone.
struct BuiltJoint : Joint {
    /// Call after a change of rules.
    void update_build(const Timing& timing);

    /// Of half of each angle, as a quaternion has them. `middle` is between the limits.
    SineCosine low, high, middle, cone, target;
    /// Of a motor with a target or a pose.
    std::optional<RowSoftness> servo;
    /// The part of its set's hash that is due to its impulses.
    std::uint64_t impulses_hash = 0;
};

/// How a joint stands at some moment of a tick.
struct JointConfiguration {
    /// From the first end to the second.
    Offset gap;
    std::array<Quat, 2> frames;
    /// Of a tether.
    Length length;
};

/// What a layout needs to know of the bodies, beyond their response.
struct JointScales {
    /// The impulse of the motor's strength, or else of the friction, in a substep.
    Fine drive_bound;
    InverseMass inverse_mass;
    Duration substep;
};

JointRows::Block block_of(JointKind kind);

void lay_out(const BuiltJoint& joint, const JointConfiguration& configuration, const JointScales& scales,
             const JointResponse& response, JointRows& rows);

}  // namespace crumple::sim
