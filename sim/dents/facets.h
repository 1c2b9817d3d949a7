// A hull's surface, sliced by a lattice's planes and moved with it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/collision/convex.h"
#include "sim/dents/lattice.h"

namespace crumple::sim {

/// Where the segment meets the plane at right angles to an axis. Its ends may be given in either order.
Offset crossing(Offset a, Offset b, int axis, Length plane);

/// The share of one face that is in one cell.
struct Facet {
    GridIndex cell;
    std::uint32_t face = 0;
    std::uint32_t first_corner = 0;
    std::uint32_t corner_count = 0;
    /// After the deformation, as a share of the square on the lattice's longest side, in units of 2^-26.
    std::int64_t area = 0;
    /// The area along each axis.
    std::array<std::int64_t, 3> facing{};
};

struct FacetVertex {
    Offset rest;
    Offset moved;
};

struct FacetedHull {
    std::vector<FacetVertex> vertices;
    std::vector<std::uint32_t> corners;
    /// In order of face.
    std::vector<Facet> facets;

    std::span<const std::uint32_t> corners_of(const Facet& facet) const {
        return std::span(corners).subspan(facet.first_corner, facet.corner_count);
    }
};

/// A vertex this near a lattice plane counts as on it, so that no sliver is cut off.
inline constexpr Length kOnPlane = 0.0005_m;

FacetedHull slice(const ConvexView& hull, const Lattice& lattice);

}  // namespace crumple::sim
