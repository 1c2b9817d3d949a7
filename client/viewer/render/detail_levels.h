#pragma once

#include <cstdint>
#include <vector>

#include "crumple/view_types.h"

namespace crumple::viewer {

/// Fewer triangles over a mesh's own vertices.
struct DetailLevel {
    /// No level is made with the aim of a smaller error than this.
    static constexpr float kFinestError = 0.01F;

    std::vector<std::uint32_t> indices;
    /// About how far it strays from the mesh, in metres.
    float error = 0;
};

/// What a level of detail must keep, besides colours.
struct Seams {
    bool of_texture = false;
    /// So that meshes that meet, such as tiles of terrain, show no gap.
    bool open_edges = true;
};

/// Ever coarser ones, which may be none.
std::vector<DetailLevel> detail_levels_of(const RenderMesh& mesh, Seams seams);

}  // namespace crumple::viewer
