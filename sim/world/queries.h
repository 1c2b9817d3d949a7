// The answers to queries, for commands and for those who ask between steps. Each throws InputError past the limits.
#pragma once

#include "sim/core/world_core.h"

namespace crumple::sim {

class Systems;
struct RayHit;

RaycastEvent answer(const WorldCore& core, const Systems& systems, const Raycast& ray);
SweepEvent answer(const WorldCore& core, const Sweep& sweep);
OverlapEvent answer(const WorldCore& core, const Overlap& overlap);

/// For a ray that has been cast already.
RaycastEvent answer_to_ray(const WorldCore& core, const std::optional<RayHit>& hit, const Raycast& ray);

}  // namespace crumple::sim
