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
    /// Blocks in level courses. It is the one pattern that has no sites.
    kBrick,
};

struct FractureOptions {
    static constexpr int kMaxPieces = 4'096;
    static constexpr int kMaxLevels = 4;

    /// The most, since slivers join a neighbour.
    int pieces = 24;
    Pattern pattern = Pattern::kUniform;
    std::uint64_t seed = 0;
    /// The centre of the radial pattern, or of the first cluster. The default is the middle of the shape.
    std::optional<Vec3d> focus;
    /// Over 1, pieces are gathered into chunks, and those into larger ones.
    int levels = 1;
    /// Makes a mesh hollow, with walls of this thickness behind its surface.
    std::optional<double> shell;
    /// How many hulls a mesh's concave pieces may add to one for each piece. The default grows with `pieces`.
    std::optional<int> extra_hulls;
};

/// Tetrahedra that stand for a solid when points are drawn from it.
struct Filling {
    using Tetrahedron = std::array<Vec3d, 4>;

    Bounds3d bounds;
    std::vector<Tetrahedron> tetrahedra;
    /// Of each and all before it.
    std::vector<double> running_volume;

    /// Of solids that do not overlap.
    static Filling of(std::span<const Polyhedron> solids);

    double volume() const { return running_volume.empty() ? 0 : running_volume.back(); }
    void add(const Tetrahedron& corners, double own_volume) {
        running_volume.push_back(volume() + own_volume);
        tetrahedra.push_back(corners);
    }
};

/// Space divided by the nearest site.
struct Voronoi {
    std::vector<Vec3d> sites;
    /// What each axis counts for in a distance. Cells are long along an axis that counts for little, and run straight
    /// through one that counts for nothing.
    Vec3d weights{1, 1, 1};

    Vec3d weighted(Vec3d v) const { return {v.x * weights.x, v.y * weights.y, v.z * weights.z}; }
    double distance(Vec3d a, Vec3d b) const { return length(weighted(a - b)); }

    /// For each site, the part of the box that is nearest to it.
    std::vector<Polyhedron> cells(const Bounds3d& bounds) const;
};

/// Sites in a solid that has a volume. A slab's cells run straight through it, so that a piece that is struck can slide
/// out.
Voronoi scatter_sites(const Filling& solid, const FractureOptions& options);

}  // namespace crumple::content
