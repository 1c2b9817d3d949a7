// One triangle of a mesh or a height field, and what its neighbours allow its rim to do.
#pragma once

#include <array>
#include <optional>

#include "sim/collision/convex.h"

namespace crumple::sim {

struct Plane {
    Direction normal;
    Length offset;

    Length height_of(const Offset& point) const { return dot(point, normal) - offset; }
};

/// For each side of a triangle, the far corner of the neighbour that shares it. An open side has none.
using Rim = std::array<std::optional<Offset>, 3>;

/// A hull with no thickness. Face 0 is its front, and side n runs from vertex n to the next.
struct Triangle {
    /// How a side looks from one of the two faces.
    enum class Fold : std::uint8_t {
        /// Flat or concave. It has no normal of its own.
        kSeam,
        /// Convex by under about 20 degrees, as on a hill.
        kGentle,
        /// Convex by more, or open.
        kSharp,
    };

    Triangle(const std::array<Offset, 3>& corners, const Plane& plane, const std::array<Direction, 3>& sides);

    ConvexView view() const {
        const Offset centre = (vertices[0] + vertices[1] + vertices[2]) / 3;
        return {vertices, faces, kCorners, kEdges, {}, centre, {}, axes.data(), outwards.data()};
    }

    /// `up` is the normal of one of the faces.
    Fold fold_of(const Rim& rim, int side, const Direction& up) const;

    /// Whether something that touches the rim may be pushed along this normal. It may not if a neighbour there reaches
    /// further that way: the neighbour, or the face, is then what it touches.
    bool rim_faces(const Rim& rim, const Direction& normal) const;

    static constexpr std::array<HullCorner, 6> kCorners = {{{0}, {1}, {2}, {0}, {2}, {1}}};
    static constexpr std::array<HullEdge, 3> kEdges = {{{0, 1, 0, 1}, {1, 2, 0, 1}, {2, 0, 0, 1}}};

    std::array<Offset, 3> vertices;
    std::array<HullFace, 2> faces;
    std::array<EdgeAxes, 3> axes;
    std::array<Direction, 6> outwards;
};

}  // namespace crumple::sim
