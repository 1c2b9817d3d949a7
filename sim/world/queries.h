// The answers to queries, for commands and for those who ask between steps. Each throws InputError past the limits.
#pragma once

#include "sim/core/world_core.h"

namespace crumple::sim {

class VehicleSystem;

RaycastEvent answer(const WorldCore& core, const VehicleSystem& vehicles, const Raycast& ray);
SweepEvent answer(const WorldCore& core, const Sweep& sweep);
OverlapEvent answer(const WorldCore& core, const Overlap& overlap);

/// For a ray that has been cast already.
RaycastEvent answer_to_ray(const WorldCore& core, const std::optional<BodyHit>& hit, const Raycast& ray);

}  // namespace crumple::sim
