// A cylinder's curved side is that of its capsule, and its flat ends are those of its prism, so the tests for capsules
// and hulls find the normal. Distances and points are then taken from the true cylinder. Only where a rim meets an edge
// or another rim does the prism show: there the normal can be off by 7.5 degrees.
#pragma once

#include "sim/collision/contact.h"

namespace crumple::sim {

/// find_separation() for two shapes of which either is a cylinder.
Separation separate_cylinder(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach);

/// What a cylinder turns towards a plane below it: a line along its side, or points around its lower rim. The lowest
/// point is among them.
InlineVector<Offset, 8> lowest_points(const ConvexView& cylinder, const Direction& up);

}  // namespace crumple::sim
