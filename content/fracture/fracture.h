// Baking uses only arithmetic that IEEE 754 rounds exactly, so every platform gets the same bytes.
#pragma once

#include "content/fracture/voronoi.h"
#include "sim/fragments/breakable_type.h"

namespace crumple::content {

/// A type whose root gathers the pieces of a shape, which is not a mesh. Throws InputError if the shape is outside the
/// limits, or too thin for its pieces to collide.
sim::BreakableType fracture(const sim::ShapeDef& shape, const FractureOptions& options,
                            const sim::Substance& substance);

}  // namespace crumple::content
