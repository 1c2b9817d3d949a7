#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/dents/dent_record.h"

namespace crumple::client {

struct DentedVertex {
    std::array<float, 3> position{};
    /// Of unit length.
    std::array<float, 3> normal{};
    std::array<float, 2> uv{};
};

/// A render mesh that follows a body's dents. It is in the frame of the body's undented shape.
class DentedMesh {
public:
    static constexpr std::size_t kMaxTriangles = 1'000'000;

    /// Edges are halved until none is longer than `longest_edge`, or there are kMaxTriangles, since a dent shows only
    /// at vertices. Half a lattice cell is enough. Throws InputError for an index out of range.
    DentedMesh(std::vector<DentedVertex> vertices, std::span<const std::uint32_t> indices, float longest_edge);

    /// Moves positions and turns normals, from the undented mesh each time. Any record is safe.
    void deform(const sim::DentRecord& dents);

    const std::vector<DentedVertex>& vertices() const { return dented_; }
    /// Three for each triangle. The pieces of each given triangle come together, in the order given.
    const std::vector<std::uint32_t>& indices() const { return indices_; }
    /// For each triangle, the given one that it is a piece of, which has its material.
    const std::vector<std::uint32_t>& sources() const { return sources_; }

private:
    std::vector<DentedVertex> rest_;
    std::vector<DentedVertex> dented_;
    std::vector<std::uint32_t> indices_;
    std::vector<std::uint32_t> sources_;
};

}  // namespace crumple::client
