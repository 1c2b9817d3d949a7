#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/math/vec3.h"

namespace crumple::sim {

struct HullTriangle {
    /// Anticlockwise from outside.
    std::array<std::uint8_t, 3> vertices{};
    Direction normal;
    /// For comparing triangles only.
    std::int64_t area = 0;
};

/// A closed, exactly convex surface.
struct TriangulatedHull {
    /// Some may be inside, and used by no triangle.
    std::vector<Offset> vertices;
    std::vector<HullTriangle> triangles;
    /// Points this near the surface were left out, and triangles this near one plane may be merged.
    Length tolerance;
};

/// Adds the farthest point first, so that stopping at limits::kHullVertices loses the least. Flat points give nothing.
std::optional<TriangulatedHull> quickhull(std::span<const Offset> points, Length slack);

}  // namespace crumple::sim
