#pragma once

#include <span>

#include "client/effects/common/frame_builder.h"

namespace crumple::client {

struct Tube {
    float radius = 0;
    float length = 0;
    /// Where the seam is at the first point.
    glm::vec3 side = {};
    Colour colour = {};
};

/// The direction at a right angle to `tangent` that is nearest to `side`.
inline glm::vec3 across(glm::vec3 tangent, glm::vec3 side) {
    const glm::vec3 flat = side - tangent * dot(side, tangent);
    const float size = length(flat);
    return size > 0.01F ? flat / size : perpendicular(tangent);
}

/// Adds a closed tube through two points or more to the latest mesh. Levels 0, 1 and 2 have 8, 5 and 3 sides, and the
/// last skips every second point.
void draw_tube(FrameBuilder& builder, std::span<const glm::vec3> points, const Tube& tube, std::size_t level);

}  // namespace crumple::client
