#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/collision/shape_def.h"
#include "sim/math/aabb.h"

namespace crumple::sim {

// Hulls keep unit vectors for their faces, sides and edges. So collision multiplies lengths only by directions, never
// by other lengths, and one 64-bit code path serves a 2 cm chip and a 4 km floor.

struct HullFace {
    Direction normal;
    std::uint16_t first_corner = 0;
    std::uint16_t corner_count = 0;
    Length offset;

    Length height_of(const Offset& point) const { return dot(point, normal) - offset; }
};

/// A face's corners run anticlockwise, seen from outside.
struct HullCorner {
    /// In the face's plane, out through the side from this corner to the next.
    Direction outward;
    std::uint8_t vertex = 0;
};

struct HullEdge {
    Direction direction;
    /// At right angles to the edge, into each of the two faces that meet there.
    Direction into_left;
    Direction into_right;
    std::uint8_t from = 0;
    std::uint8_t until = 0;
};

/// A core with a radius around it. A sphere's core is one vertex and a capsule's is one edge; a hull has no radius.
struct ConvexView {
    std::span<const Offset> vertices;
    std::span<const HullFace> faces;
    std::span<const HullCorner> corners;
    std::span<const HullEdge> edges;
    Length radius;
    /// A ball that is inside the shape. A triangle's has no radius.
    Offset centre;
    Length inner_radius;

    bool is_hull() const { return !faces.empty(); }
    std::span<const HullCorner> corners_of(const HullFace& face) const {
        return corners.subspan(face.first_corner, face.corner_count);
    }
};

struct Polytope {
    std::vector<Offset> vertices;
    std::vector<HullFace> faces;
    std::vector<HullCorner> corners;
    std::vector<HullEdge> edges;
};

/// An immutable convex piece, in the frame of the shapes that share it.
class Convex {
public:
    Convex(Polytope core, Length radius);
    Convex(const Convex&) = delete;
    Convex& operator=(const Convex&) = delete;

    const ConvexView& view() const { return view_; }
    const Aabb& bounds() const { return bounds_; }
    /// Of its geometry.
    std::uint64_t hash() const { return hash_; }

private:
    Polytope core_;
    ConvexView view_;
    Aabb bounds_;
    std::uint64_t hash_;
};

using SharedConvex = std::shared_ptr<const Convex>;

/// Throws InputError for a size outside the limits and for a flat hull.
SharedConvex make_convex(const ConvexDef& def, const Transform& placement = {});

/// The hull of points that are within limits::kMaxStaticSize of the origin, or null if they are flat.
/// A `slack` gives a simpler hull, which may leave out points that are that near it.
SharedConvex try_make_hull(std::span<const Offset> points, Length slack = {});

/// Throws InputError unless the point is within limits::kMaxStaticSize of a shape's origin on each axis.
void require_near_origin(const Offset& point);

/// Throws InputError unless the box is at most limits::kMaxStaticSize on each axis, and as near the origin.
void require_shape_size(const Aabb& bounds);

/// The box around points, of which there is at least one.
Aabb bounds_of(std::span<const Offset> points);

}  // namespace crumple::sim
