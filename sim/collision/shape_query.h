// Questions to one shape, asked and answered in its own frame, from within kMaxOffset of all of it.
#pragma once

#include <optional>

#include "sim/collision/separation.h"
#include "sim/collision/shape.h"

namespace crumple::sim {

struct ShapeHit {
    /// Along the path.
    Length distance;
    Offset point;
    /// Out of the shape.
    Direction normal;
    PartIndex part = 0;
};

/// A ray does not meet a child that it starts inside.
std::optional<ShapeHit> cast_ray(const Shape& shape, const Segment& ray);

/// What a sweep does with a child or triangle that it touches from the start.
enum class StartingOverlap : std::uint8_t {
    /// It is a hit at distance 0.
    kHit,
    /// It is a hit at distance 0, unless the path leads out of it or along it.
    kHitIfClosing,
    kIgnore,
};

struct ConvexSweep {
    const Convex& convex;
    Transform start;
    Direction direction;
    Length length;
    StartingOverlap starting_overlap = StartingOverlap::kHit;
};

std::optional<ShapeHit> sweep(const Shape& shape, const ConvexSweep& path);

bool overlaps(const Shape& shape, const Convex& convex, const Transform& placement);

/// The nearest point of any child's or triangle's surface. Its distance is negative inside a child.
ShapeHit nearest_surface(const Shape& shape, const Offset& point);

}  // namespace crumple::sim
