// Taking a part out of a shape. Only hulls that are not rigid are cut.
#pragma once

#include "sim/collision/shape.h"
#include "sim/core/dent_data.h"

namespace crumple::sim {

/// One hull around what the shape has in the part's box, a little smaller than the gap that it leaves; or null if
/// there is nothing there.
SharedConvex hull_of_part(const Shape& shape, const DentProfile& profile, const BodyPart& part);

/// The shape without these parts. If nothing would be left, it stays whole.
SharedShape without_parts(const SharedShape& shape, const DentProfile& profile, PartSet parts);

/// A shape of these pieces with the other's materials, or the other itself if there are none.
SharedShape with_pieces(const SharedShape& shape, std::vector<ShapeChild> children, PackedHulls blocks);

}  // namespace crumple::sim
