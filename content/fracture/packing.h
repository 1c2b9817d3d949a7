// From baking's numbers to a type's.
#pragma once

#include <optional>
#include <span>

#include "content/fracture/polyhedron.h"
#include "sim/fragments/breakable_type.h"

namespace crumple::content {

/// The hull of points within `bounds`, or nothing if it is too thin to collide.
std::optional<sim::PackedHull> pack_hull(std::span<const Vec3d> points, const sim::Aabb& bounds);

/// The hulls of those parts that are thick enough to collide.
sim::Solid pack_solid(std::span<const Polyhedron> parts, const sim::Aabb& bounds);

sim::Bond pack_bond(std::size_t a, std::size_t b, double area, const sim::Aabb& bounds);

}  // namespace crumple::content
