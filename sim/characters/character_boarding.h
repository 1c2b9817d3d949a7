// Where a character gets into and out of a vehicle.
#pragma once

#include <functional>
#include <optional>

#include "sim/core/world_core.h"

namespace crumple::sim {

bool is_chassis(const WorldCore& core, BodyId body);

/// The nearest chassis within reach of the point for which is_free() holds, or BodyId::kNone.
BodyId chassis_in_reach(const WorldCore& core, const WorldPoint& point, const std::function<bool(BodyId)>& is_free);

/// The first place for the feet that has room and no wall on the way to it: left, right, behind, ahead, on top.
std::optional<WorldPoint> way_out_of(const Dynamics& dynamics, const Body& chassis, const Convex& figure,
                                     const Filter& filter);

}  // namespace crumple::sim
