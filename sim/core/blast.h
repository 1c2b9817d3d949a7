#pragma once

#include "sim/collision/convex.h"
#include "sim/core/command.h"

namespace crumple::sim {

class WorldCore;

/// 1 within the inner radius, falling linearly to 0 at the outer one.
Number blast_strength(const Explode& blast, Length distance);

/// The size of the shadow that a convex shape casts along a direction in its own frame.
Area exposed_area(const ConvexView& convex, const Direction& direction);

/// Pushes every dynamic body in reach away from the blast, by its distance and the area that it turns to it.
void push_bodies(WorldCore& core, const Explode& blast);

}  // namespace crumple::sim
