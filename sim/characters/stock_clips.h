// The gaits of a character that has no clips of its own: its ragdoll's stances, with the humanoid's limbs moved by
// name.
#pragma once

#include "sim/characters/ragdoll_type.h"

namespace crumple::sim {

struct LimbTurns;

/// How far the pelvis of one that sits is above its origin, as a share of its height.
inline constexpr Tuning kSeatHeight = 0.09_tuning;

int stock_frames(Gait gait);
LimbTurns stock_pose(const RagdollType& type, Gait gait, Tuning phase);

}  // namespace crumple::sim
