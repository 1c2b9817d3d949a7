// Windows and lamps as rays meet them. All of it is in the body's frame.
#pragma once

#include <functional>
#include <optional>

#include "sim/collision/shape_query.h"
#include "sim/dents/dentable.h"

namespace crumple::sim {

/// The windows and lamps, whole or not, that are at a point of the collision.
PartSet glass_at(const Dentable& dents, const Offset& point);

/// The windows that have shattered.
PartSet openings_of(const Dentable& dents);

/// A ray at the collision. Behind an opening the body counts as hollow: the ray meets the inside of its far side, or
/// leaves by another opening.
std::optional<ShapeHit> cast_ray_through_openings(const Dentable& dents, const Segment& ray);
/// The same for any shape, given which points of its surface are open.
std::optional<ShapeHit> cast_ray_through_openings(const Shape& shape, const Segment& ray,
                                                  const std::function<bool(const Offset&)>& is_open);

}  // namespace crumple::sim
