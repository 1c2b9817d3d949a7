#pragma once

#include <cstdint>
#include <optional>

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
    /// Set for a cylinder that touches with its curved side. The features are then those of its capsule.
    bool side_of_a = false;
    bool side_of_b = false;

    static constexpr std::uint16_t kNoFace = 0xffff;
    static constexpr std::uint16_t kNoEdge = 0xffff;
};

/// Exact where shapes touch or overlap. Between hulls that are apart, or past `reach`, the distance may be too small,
/// but the axis always separates them by that much. If only one of the two is a hull, it must be A.
Separation find_separation(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach);

/// The same, but a cylinder counts as its prism.
Separation separate_polytopes(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach);

/// Whether a hint is of use: both are solid hulls with no curve, and they are not two boxes.
inline bool takes_hints(const ConvexView& a, const ConvexView& b) {
    return a.faces.size() > 2 && b.is_hull() && !a.is_cylinder() && !b.is_cylinder() &&
           (a.box == nullptr || b.box == nullptr);
}

/// The separation along the hint's axis, if that is past `reach` or no other axis can do much better.
std::optional<Separation> follow_hint(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach,
                                      const AxisHint& hint);

/// The separation between an edge of each hull, if they face each other and either cross or are past `reach`.
std::optional<Separation> separation_of_edges(const ConvexView& a, const ConvexView& b, const Transform& b_in_a,
                                              Length reach, std::size_t edge_a, std::size_t edge_b);

/// Tries the hint first, and leaves the next one in it. Where the hint serves, the distance of hulls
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
