#pragma once

#include <optional>
#include <span>

#include "sim/collision/convex.h"

namespace crumple::sim {

/// The convex hull, with triangles of one plane merged into polygons. Flat points give nothing.
std::optional<Polytope> build_hull(std::span<const Offset> points, Length slack = {});

Polytope build_box(const Offset& half_size);

inline constexpr int kPrismSides = 24;

/// Along Y, with its corners on the cylinder of this size. The first kPrismSides vertices go round the lower end.
Polytope build_prism(Length radius, Length length);

}  // namespace crumple::sim
