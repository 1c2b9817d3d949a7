// From baking's numbers to a type's.
#pragma once

#include <optional>
#include <span>

#include "content/fracture/polyhedron.h"
#include "sim/breakables/breakable_type.h"

namespace crumple::content {

std::vector<sim::Offset> offsets_of(std::span<const Vec3d> points);

/// A convex hull, less the corners that add little to it.
struct SimplifiedHull {
    /// Those that add most come first.
    std::vector<Vec3d> corners;
    /// Zero if it is too thin to collide. It then has the corners of a thicker one.
    double volume = 0;
};

/// The points are within the limits for shapes.
SimplifiedHull simplified_hull(std::vector<Vec3d> points);

/// The hull of points within `bounds`, or nothing if it is too thin to collide.
std::optional<sim::PackedHull> pack_hull(std::span<const Vec3d> points, const sim::Aabb& bounds);

/// The same, but points that are too thin are given a thickness.
std::optional<sim::PackedHull> pack_thick_hull(const std::vector<Vec3d>& points, const sim::Aabb& bounds);

sim::Bond pack_bond(std::size_t a, std::size_t b, double area, const sim::Aabb& bounds);

}  // namespace crumple::content
