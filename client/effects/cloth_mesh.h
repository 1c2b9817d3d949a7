#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "client/effects/edge_solver.h"
#include "crumple/cloth.h"

namespace crumple::client {

/// A cloth at rest, in its own frame.
struct ClothMesh {
    std::vector<Float4> points;
    std::vector<std::array<float, 2>> uvs;
    std::vector<std::uint32_t> indices;
    std::vector<std::uint32_t> pinned;
    /// Along the weave. These carry the load, and are solved twice in a step.
    std::vector<Edge> stretch;
    /// Across each cell for shear, and over each particle for bending.
    std::vector<Edge> soft;
    float area = 0;
};

/// Throws InputError for a value of the grid or the settings that is outside its range.
ClothMesh make_cloth_mesh(const ClothGrid& grid, const ClothSettings& settings);

}  // namespace crumple::client
