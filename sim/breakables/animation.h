#pragma once

#include "sim/breakables/breakable_type.h"
#include "sim/math/pose.h"

namespace crumple::sim {

/// Where an animated group's frame stands at this tick, when the instance stands at `base`.
Pose animated_pose(const GroupAnimation& animation, const Pose& base, Tick tick, int tick_rate);

}  // namespace crumple::sim
