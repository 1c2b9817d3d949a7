#pragma once

#include <cstdint>

#include "sim/collision/axis_hint.h"
#include "sim/collision/convex.h"

namespace crumple::sim {

/// A plane between two convex shapes A and B, or the way out if they overlap. All of it is in A's frame.
struct Axis {
    /// Along the normal; negative if they overlap.
    Length distance = -kMaxOffset;
    /// From A to B.
    Direction normal = kAxisY;
};

/// The best axis, and the features that make_contact() builds on.
struct Separation : Axis {
    enum class Kind : std::uint8_t { kFace, kEdges, kPoints };

    Kind kind = Kind::kFace;
    /// The best face of either hull, whatever the kind.
    bool face_is_of_b = false;
    std::uint16_t face = 0;
    /// For kEdges and kPoints: the nearest edges, or kNoEdge; and the nearest point of A's core.
    std::uint16_t edge_a = kNoEdge;
    std::uint16_t edge_b = kNoEdge;
    Offset point_a;

    static constexpr std::uint16_t kNoEdge = 0xffff;
};

/// Exact where shapes touch or overlap. Between hulls that are apart, or past `reach`, the distance may be too small,
/// but the axis always separates them by that much. If only one of the two is a hull, it must be A.
Separation find_separation(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach);

/// For two hulls: tries the hint first, and leaves the next one in it. Where the hint serves, the distance of hulls
/// that are apart may be up to a quarter too small.
Separation find_separation(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach,
                           AxisHint& hint);

/// find_separation() for shapes in either order.
Axis find_axis(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach);

struct Segment {
    Offset from;
    Direction direction;
    Length length;

    Offset at(Length distance) const { return from + along(direction, distance); }
    Offset nearest_to(const Offset& point) const {
        return at(std::clamp(dot(point - from, direction), Length{}, length));
    }
};

Segment segment_of(const ConvexView& convex, std::size_t edge);

/// The core of a sphere or capsule, in an outer frame.
Segment core_segment(const ConvexView& convex, const Transform& placement);

/// The point of `a` that is nearest to `b`.
Offset nearest_point(const Segment& a, const Segment& b);

}  // namespace crumple::sim
