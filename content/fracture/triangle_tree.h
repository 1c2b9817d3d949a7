#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "content/fracture/polyhedron.h"

namespace crumple::content {

/// Finds the triangles of a mesh that are near a convex region.
class TriangleTree {
public:
    TriangleTree() = default;
    explicit TriangleTree(std::vector<Triangle3d> triangles);

    const Triangle3d& operator[](std::uint32_t index) const { return triangles_[index]; }

    /// In order: all that reach behind every one of the planes, and some that only come near.
    std::vector<std::uint32_t> behind(std::span<const Plane> planes) const;

private:
    /// The nodes below one follow it directly, up to `next`.
    struct Node {
        Vec3d centre;
        Vec3d half;
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        std::uint32_t next = 0;
    };

    void add_node(std::uint32_t first, std::uint32_t count);

    std::vector<Triangle3d> triangles_;
    std::vector<std::uint32_t> order_;
    std::vector<Node> nodes_;
};

}  // namespace crumple::content
