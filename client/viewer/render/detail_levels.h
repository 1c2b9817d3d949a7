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

/// The edges that a level of detail must keep.
struct Seams {
    bool of_texture = false;
    bool of_colour = true;
    /// So that meshes that meet, such as tiles of terrain, show no gap.
    bool open_edges = true;
};

/// Ever coarser ones, which may be none. A mesh whose colours change across its triangles has none.
std::vector<DetailLevel> detail_levels_of(const RenderMesh& mesh, Seams seams);

}  // namespace crumple::viewer
