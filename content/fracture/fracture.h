// Baking uses only arithmetic that IEEE 754 rounds exactly, so every platform gets the same bytes.
#pragma once

#include "content/fracture/piece_meshes.h"
#include "content/fracture/voronoi.h"
#include "sim/breakables/breakable_type.h"

namespace crumple::content {

inline constexpr std::size_t kMaxFracturedTriangles = 1'000'000;

/// A type whose root gathers the pieces of a shape, which is not a mesh. Throws InputError if the shape is outside the
/// limits, or too thin for its pieces to collide.
sim::BreakableType fracture(const sim::ShapeDef& shape, const FractureOptions& options,
                            const sim::Substance& substance);

struct FracturedMesh {
    sim::BreakableType type;
    /// One for each group, and empty for those that only gather others.
    std::vector<PieceMesh> meshes;
};

/// The same for the solid that a mesh encloses, which may be concave, open, flat or in many parts. Throws InputError if
/// it is outside the limits or has no area.
FracturedMesh fracture(const ModelMesh& mesh, const FractureOptions& options, const sim::Substance& substance);

}  // namespace crumple::content
