#pragma once

#include <cstddef>

namespace crumple::viewer {

struct DrawCounts {
    std::size_t meshes = 0;
    std::size_t triangles = 0;
    /// Calls to OpenGL that draw.
    std::size_t draws = 0;
};

/// What one picture took.
struct DrawStatistics {
    /// All that there is, in full detail and with a draw for each mesh.
    DrawCounts scene;
    DrawCounts view;
    /// Of all cascades together.
    DrawCounts shadows;
};

}  // namespace crumple::viewer
