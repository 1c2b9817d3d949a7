// Meshes that follow a lattice. crumple::deform() moves them; a dent shows only where they have vertices.
#pragma once

#include "client/drawing/polygons.h"
#include "sim/dents/lattice.h"

namespace crumple::client::drawing {

/// With no offsets.
DentLattice lattice_on(const sim::LatticeGrid& grid);

/// How far the point has moved. The lattice has an offset for each node, or none.
Float3 offset_at(const DentLattice& lattice, const Float3& point);

/// Cut at the lattice's planes, where a dent creases. Polygons that meet in a T then stay together.
Polygons sliced(Polygons polygons, const DentLattice& lattice);

/// Subdivision stops here.
inline constexpr std::size_t kMaxDentedTriangles = 200'000;

/// With its edges halved until none is longer than about half a cell.
Geometry subdivided(const Geometry& coarse, const DentLattice& lattice);

}  // namespace crumple::client::drawing
