#pragma once

#include <vector>

#include "sim/collision/contact.h"
#include "sim/collision/shape.h"

namespace crumple::sim {

/// Two shapes that are near each other. All vectors have the world's orientation.
struct ShapePair {
    const Shape& a;
    const Shape& b;
    Basis basis_a;
    Basis basis_b;
    /// From A's origin to B's.
    Offset offset;
    /// How far B moves in the coming tick, relative to A.
    Offset travel;
    /// Points that are this far apart count, on top of what the travel closes.
    Length margin;
    /// Looks along the travel for where the two really meet. It keeps a fast body from hitting what it only passes,
    /// and a sliding one from catching on a seam.
    bool follow_travel = false;
    /// Kept by the caller from one call to the next, or null.
    AxisHints* hints = nullptr;
};

struct PatchPoint {
    /// From each shape's origin. For a meeting further along the travel, each is where it will be on its own shape.
    Offset on_a;
    Offset on_b;
    /// What B must travel along the normal until they touch.
    Length separation;
};

/// Contact between two parts, with one normal.
struct ContactPatch {
    /// From A to B.
    Direction normal;
    PartIndex part_a = 0;
    PartIndex part_b = 0;
    InlineVector<PatchPoint, kMaxContactPoints> points;
};

/// Replaces `patches` with the pair's. Two meshes have none.
/// Returns a distance that the two are known to be apart, or 0.
Length collide(const ShapePair& pair, std::vector<ContactPatch>& patches);

}  // namespace crumple::sim
