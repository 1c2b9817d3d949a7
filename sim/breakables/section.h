// The shape of the face over which two solids are joined.
#pragma once

#include <optional>
#include <span>

#include "sim/collision/shape.h"

namespace crumple::sim {

/// Solids that are no further apart than this count as touching.
inline constexpr Length kWidestJoint = 0.005_m;

/// A flat section, as far as beam theory needs to know it.
struct Section {
    Area area;
    Offset centre;
    /// Out of the first solid.
    Direction normal;
    /// The principal axis along which it is widest.
    Direction major_axis;
    /// The mean square distance from the centre along that axis, and across it: a second moment over the area.
    Area major_spread;
    Area minor_spread;

    static Section square(Area area, const Offset& centre, const Direction& normal);
    Direction minor_axis() const { return cross(normal, major_axis); }
};

/// Where the first solid's surface lies in the second, or within `gap` of it. Solids that meet only along an edge have
/// none, nor has a first solid that is round.
std::optional<Section> section_between(std::span<const SharedConvex> first, std::span<const SharedConvex> second,
                                       Length gap);

/// The faces that look `outward`, and lie wholly beyond `level` in that direction.
std::optional<Section> section_beyond(std::span<const SharedConvex> solid, const Direction& outward, Length level);

}  // namespace crumple::sim
