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
    std::optional<Yielding> servo;
    /// The part of its set's hash that is due to its impulses.
    std::uint64_t impulses_hash = 0;
};

}  // namespace crumple::sim
