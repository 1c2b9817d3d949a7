// The rows that each kind of joint is made of.
#pragma once

#include "sim/joints/built_joint.h"

namespace crumple::sim {

/// How a joint stands at some moment of a tick.
struct JointPosture {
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

void lay_out(const BuiltJoint& joint, const JointPosture& posture, const JointScales& scales,
             const JointResponse& response, JointRows& rows);

}  // namespace crumple::sim
