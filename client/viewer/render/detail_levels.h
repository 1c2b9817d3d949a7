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

/// Ever coarser ones, which may be none. Open edges stay where they are, so that meshes that meet show no gap.
std::vector<DetailLevel> detail_levels_of(const RenderMesh& mesh, bool is_textured);

}  // namespace crumple::viewer
