#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/collision/triangle.h"
#include "sim/math/assert.h"
#include "sim/math/prefetch.h"

namespace crumple::sim {

/// Triangles that know their neighbours, so that a seam between two can be told from a real edge.
class Mesh {
public:
    Mesh() = default;
    /// Throws InputError for an index or size out of range, or if no triangle has an area.
    explicit Mesh(const MeshDef& def);

    std::uint32_t size() const { return static_cast<std::uint32_t>(triangles_.size()); }
    Triangle triangle(std::uint32_t index) const;
    PartIndex part(std::uint32_t index) const {
        CRUMPLE_ASSERT(index < size());
        return triangles_[index].part;
    }
    Plane plane(std::uint32_t index) const {
        CRUMPLE_ASSERT(index < size());
        return triangles_[index].plane;
    }
    std::array<Offset, 3> corners(std::uint32_t index) const {
        CRUMPLE_ASSERT(index < size());
        const auto& at = triangles_[index].vertices;
        return {vertices_[at[0]], vertices_[at[1]], vertices_[at[2]]};
    }
    Rim rim(std::uint32_t index) const;
    /// For a triangle that is about to be used: the first, and some time later the second.
    void prefetch_triangle(std::uint32_t index) const { prefetch(&triangles_[index], sizeof(Stored)); }
    void prefetch_corners(std::uint32_t index) const {
        for (const std::uint32_t vertex : triangles_[index].vertices) prefetch(&vertices_[vertex]);
    }

private:
    static constexpr std::uint32_t kOpenSide = 0xffffffff;

    struct Stored {
        std::array<std::uint32_t, 3> vertices;
        /// For each side: the far vertex of the neighbour that shares it.
        std::array<std::uint32_t, 3> beyond = {kOpenSide, kOpenSide, kOpenSide};
        Plane plane;
        std::array<Direction, 3> sides;
        PartIndex part = 0;
    };

    void add_triangle(const std::array<std::uint32_t, 3>& vertices, PartIndex part);
    void link_neighbours();

    std::vector<Offset> vertices_;
    std::vector<Stored> triangles_;
};

}  // namespace crumple::sim
