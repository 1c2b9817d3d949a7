#pragma once

#include <array>

#include "sim/math/pose.h"

// The rotation arithmetic of the motion stream. Both ends must get the same bits whatever their simulation revision,
// so it does not use the simulation's.

namespace crumple::protocol {

/// Modified Rodrigues parameters with 30 fraction bits: the axis times tan(angle / 4). They cover every rotation within
/// the unit ball, and convert to a quaternion with no root or sine.
using Turn = std::array<std::int64_t, 3>;

/// The shorter way from one rotation to the other, about the world's axes.
Turn turn_between(const sim::Quat& from, const sim::Quat& to);

/// `from`, then `turn` applied 2^doublings times. Each component of `turn` is held within 1.
sim::Quat turned(const sim::Quat& from, const Turn& turn, int doublings = 0);

/// Part of the way from one pose to another. Both ends need not agree on it.
sim::Pose pose_between(const sim::Pose& from, const sim::Pose& until, double share);

/// In radians, and too large by up to a quarter for a large one.
double angle_between(const sim::Quat& a, const sim::Quat& b);

}  // namespace crumple::protocol
