#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/collision/convex.h"
#include "sim/math/assert.h"

namespace crumple::sim {

/// One triangle of a mesh, as a hull with no thickness. Face 0 is its front.
struct Triangle {
    std::array<Offset, 3> vertices;
    std::array<HullFace, 2> faces;
    std::array<EdgeAxes, 3> axes;
    std::array<Direction, 6> outwards;

    static constexpr std::array<HullCorner, 6> kCorners = {{{0}, {1}, {2}, {0}, {2}, {1}}};
    static constexpr std::array<HullEdge, 3> kEdges = {{{0, 1, 0, 1}, {1, 2, 0, 1}, {2, 0, 0, 1}}};

    ConvexView view() const {
        const Offset centre = (vertices[0] + vertices[1] + vertices[2]) / 3;
        return {vertices, faces, kCorners, kEdges, {}, centre, {}, axes.data(), outwards.data()};
    }
};

/// Triangles that know their neighbours, so that a seam between two can be told from a real edge.
class Mesh {
public:
    Mesh() = default;
    /// Throws InputError for an index or size out of range, or if no triangle has an area.
    explicit Mesh(const MeshDef& def);

    std::uint32_t size() const { return static_cast<std::uint32_t>(triangles_.size()); }
    Triangle triangle(std::uint32_t index) const;
    Aabb bounds(std::uint32_t index) const;
    PartIndex part(std::uint32_t index) const {
        CRUMPLE_ASSERT(index < size());
        return triangles_[index].part;
    }

    /// Whether something that touches the triangle's rim may be pushed along this normal. It may not if the
    /// neighbour there reaches further that way: the rim is then a seam or a valley, and only faces push.
    bool rim_faces(std::uint32_t index, const Direction& normal) const;

private:
    static constexpr std::uint32_t kOpenSide = 0xffffffff;

    struct Stored {
        std::array<std::uint32_t, 3> vertices;
        /// For each side: 3 * triangle + side of the neighbour that shares it.
        std::array<std::uint32_t, 3> neighbours = {kOpenSide, kOpenSide, kOpenSide};
        Direction normal;
        std::array<Direction, 3> sides;
        PartIndex part = 0;
    };

    void add_triangle(const std::array<std::uint32_t, 3>& vertices, PartIndex part);
    void link_neighbours();

    std::vector<Offset> vertices_;
    std::vector<Stored> triangles_;
};

}  // namespace crumple::sim
