#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "content/fracture/polyhedron.h"

namespace crumple::content {

enum class Pattern : std::uint8_t {
    /// Pieces of much the same size.
    kUniform,
    /// Small pieces in a few patches, and large ones between.
    kClustered,
    /// Rings and spokes around a point, as in struck glass.
    kRadial,
    /// Long pieces along the longest axis, as in wood.
    kSplinter,
};

struct FractureOptions {
    static constexpr int kMaxPieces = 4'096;

    /// A target: slivers join a neighbour, and a cell that covers separate parts of the shape gives a piece for each.
    int pieces = 24;
    Pattern pattern = Pattern::kUniform;
    std::uint64_t seed = 0;
    /// The centre of the radial pattern, or of the first cluster. The default is the middle of the shape.
    std::optional<Vec3d> focus;
};

/// Space divided by the nearest site.
struct Voronoi {
    std::vector<Vec3d> sites;
    /// What each axis counts for in a distance. Cells are long along an axis that counts for little, and run straight
    /// through one that counts for nothing.
    Vec3d weights{1, 1, 1};

    Vec3d weighted(Vec3d v) const { return {v.x * weights.x, v.y * weights.y, v.z * weights.z}; }
    double distance(Vec3d a, Vec3d b) const { return length(weighted(a - b)); }

    /// The part of the box that is nearest to this site.
    Polyhedron cell(std::size_t site, const Bounds3d& bounds) const;
};

/// Sites for solids that do not overlap, of which there is at least one. A slab's cells run straight through it, so
/// that a piece that is struck can slide out.
Voronoi scatter_sites(std::span<const Polyhedron> solids, const FractureOptions& options);

}  // namespace crumple::content
