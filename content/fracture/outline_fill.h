#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "content/fracture/polyhedron.h"

namespace crumple::content {

struct OutlineSide {
    Vec3d from;
    Vec3d until;
};

struct OutlineFill {
    /// Anticlockwise.
    std::vector<Triangle3d> triangles;
    /// The work that it took. It stops short once that is over the allowance.
    std::int64_t steps = 0;
};

/// Covers the part of `window` that closed outlines wind around, in the plane z = 0. The outlines may cross, overlap
/// and run either way. Their sides come in any order, and those above, below or to the right of the window may be left
/// out. Strips and gaps narrower than `tolerance` are ignored.
OutlineFill fill_outlines(std::span<const OutlineSide> sides, const Polygon& window, double tolerance,
                          std::int64_t allowance);

}  // namespace crumple::content
