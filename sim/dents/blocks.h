// Collision that follows a lattice.
#pragma once

#include "sim/collision/shape.h"
#include "sim/core/dent_data.h"
#include "sim/dents/lattice.h"

namespace crumple::sim {

/// Whether any of the shape would change with its dents.
bool can_follow_dents(const Shape& shape, const DentProfile& profile);

/// A rough build makes only a few cuts, at the worst bends.
enum class BlockDetail : std::uint8_t { kFine, kRough };

/// The shape as the lattice has moved it. Hulls are cut along lattice planes, worst bend first, until every bend is
/// within the profile's tolerance or the blocks run out. Children that have not moved are shared with `rest`.
SharedShape dented_shape(const SharedShape& rest, const Lattice& lattice, const DentProfile& profile,
                         BlockDetail detail = BlockDetail::kFine);

/// One hull around the moved convex, or the convex itself if that would be flat.
SharedConvex dented_hull(const SharedConvex& rest, const Lattice& lattice);

}  // namespace crumple::sim
