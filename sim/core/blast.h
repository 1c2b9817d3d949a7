#pragma once

#include "sim/collision/convex.h"
#include "sim/core/command.h"

namespace crumple::sim {

class WorldCore;

/// Throws InputError for one outside the limits.
void validate(const Explode& blast);

/// 1 within the inner radius, falling linearly to 0 at the outer one.
Number blast_strength(const Explode& blast, Length distance);

/// The size of the shadow that a convex shape casts along a direction in its own frame.
Area exposed_area(const ConvexView& convex, const Direction& direction);

/// Pushes those of the bodies that are dynamic away from the blast, by their distance and the area that it can see.
void push_bodies(WorldCore& core, const Explode& blast, std::span<const BodyId> bodies);

}  // namespace crumple::sim
