// Each of these throws InputError, which says why, for what is outside the limits.
#pragma once

#include "sim/joints/joint.h"

namespace crumple::sim {

/// It also refuses what the kind of joint has no use for.
void validate(const JointRules& rules);

/// The ratio of a coupling on a joint of this kind.
void validate_ratio(Number ratio, JointKind kind);

/// A gear is between hinges and sliders, and a pulley between ropes.
bool can_be_coupled(JointKind kind, JointKind other);

/// These bounds are wider than those on scenes: they only have to keep the arithmetic safe.
void validate(const Joint& joint);

/// Whether a point in a body's frame is near enough to its origin to be a joint's end.
bool is_within_reach(const Offset& point, Motion motion);

}  // namespace crumple::sim
