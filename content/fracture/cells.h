#pragma once

#include "content/fracture/voronoi.h"

namespace crumple::content {

/// The convex cells of the options' pattern. They do not overlap, and cover the solid within `room`. Some may be empty.
std::vector<Polyhedron> cells_of(const Filling& solid, const FractureOptions& options, const Bounds3d& room);

}  // namespace crumple::content
