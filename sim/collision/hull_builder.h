#pragma once

#include <optional>
#include <span>

#include "sim/collision/convex.h"

namespace crumple::sim {

/// The convex hull, with triangles of one plane merged into polygons. Flat points give nothing.
std::optional<Polytope> build_hull(std::span<const Offset> points, Length slack = {});

Polytope build_box(const Offset& half_size);

}  // namespace crumple::sim
