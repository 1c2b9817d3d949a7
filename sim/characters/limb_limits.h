#pragma once

#include "sim/characters/ragdoll_type.h"
#include "sim/math/pose.h"

namespace crumple::sim {

/// How far a limb may be out of its joint before it is put back.
inline constexpr Length kLimbPlay = 0.005_m;

/// The nearest pose for a limb that is within kLimbPlay of its joint, and within 3 degrees of its limits.
Pose within_joint(const Limb& limb, const Pose& parent, const Pose& own);

}  // namespace crumple::sim
