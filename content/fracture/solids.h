#pragma once

#include <vector>

#include "content/fracture/pieces.h"
#include "sim/collision/shape.h"

namespace crumple::content {

/// A sphere or capsule becomes a hull just inside it.
Polyhedron polyhedron_of(const sim::Convex& convex);

/// Convex solids that fill a shape, which is not a mesh. Where children overlap, the earlier one has the space.
std::vector<Polyhedron> solids_of(const sim::Shape& shape);

/// Cuts solids that do not overlap along Voronoi cells.
Cutting cut_solids(std::span<const Polyhedron> solids, const FractureOptions& options);

}  // namespace crumple::content
