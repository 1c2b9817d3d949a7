#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/collision/shape_def.h"
#include "sim/math/aabb.h"
#include "sim/math/assert.h"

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
    std::uint8_t vertex = 0;
};

struct HullEdge {
    std::uint8_t from = 0;
    std::uint8_t until = 0;
    /// The faces that meet there. The left one's corners run from `from` to `until`.
    std::uint8_t left = 0;
    std::uint8_t right = 0;
};

struct EdgeAxes {
    Direction direction;
    /// At right angles to the edge, into each of its two faces.
    Direction into_left;
    Direction into_right;
};

/// What a hull that is a box has besides.
struct BoxForm {
    Basis axes;
    Offset half_size;
    /// The hull's face along each axis, and then the one opposite.
    std::array<std::uint8_t, 6> faces{};
    /// Its axes are those of its frame.
    bool is_aligned = false;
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
    /// What axes_of() and outward() give, for each edge and corner. They are most of a hull's size, so a packed hull
    /// has none, and works out the few that are asked for.
    const EdgeAxes* known_axes = nullptr;
    const Direction* known_outwards = nullptr;
    /// Set for a cylinder: the capsule with its axis and radius. The hull is then a prism just inside the cylinder,
    /// which is what dents, fracture and water work on.
    const ConvexView* capsule = nullptr;
    const BoxForm* box = nullptr;

    bool is_hull() const { return !faces.empty(); }
    bool is_cylinder() const { return capsule != nullptr; }
    /// How far the shape reaches along a direction.
    Length extent(const Direction& direction) const;
    std::span<const HullCorner> corners_of(const HullFace& face) const {
        CRUMPLE_ASSERT(std::size_t{face.first_corner} + face.corner_count <= corners.size());
        return corners.subspan(face.first_corner, face.corner_count);
    }
    EdgeAxes axes_of(std::size_t edge) const {
        CRUMPLE_ASSERT(edge < edges.size());
        return known_axes != nullptr ? known_axes[edge] : find_axes(edge);
    }
    /// In the face's plane, out through the side from this one of its corners to the next.
    Direction outward(const HullFace& face, std::size_t corner) const {
        CRUMPLE_ASSERT(corner < face.corner_count);
        return known_outwards != nullptr ? known_outwards[face.first_corner + corner] : find_outward(face, corner);
    }
    /// Whether the point is within `slack` of being inside all of the face's sides.
    bool is_over(const HullFace& face, const Offset& point, Length slack) const {
        for (std::size_t corner = 0; corner < face.corner_count; ++corner) {
            if (dot(point - vertices[corners_of(face)[corner].vertex], outward(face, corner)) > slack) return false;
        }
        return true;
    }

private:
    EdgeAxes find_axes(std::size_t edge) const;
    Direction find_outward(const HullFace& face, std::size_t corner) const;
};

struct Polytope {
    std::vector<Offset> vertices;
    std::vector<HullFace> faces;
    std::vector<HullCorner> corners;
    std::vector<HullEdge> edges;
    /// Both are empty until find_directions().
    std::vector<EdgeAxes> axes;
    std::vector<Direction> outwards;

    void find_directions();
    ConvexView view(Length radius = {}) const;
};

/// An immutable convex piece, in the frame of the shapes that share it.
class Convex {
public:
    Convex(Polytope core, Length radius);
    /// A copy of a hull.
    explicit Convex(const ConvexView& hull);
    /// A cylinder.
    Convex(Polytope prism, std::unique_ptr<const Convex> capsule);
    Convex(const Convex&) = delete;
    Convex& operator=(const Convex&) = delete;

    const ConvexView& view() const { return view_; }
    const Aabb& bounds() const { return bounds_; }
    /// Of its geometry.
    std::uint64_t hash() const { return hash_; }

private:
    Polytope core_;
    std::unique_ptr<const Convex> capsule_;
    ConvexView view_;
    std::unique_ptr<const BoxForm> box_;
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
