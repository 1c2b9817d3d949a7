#pragma once

#include "client/viewer/render/gl.h"
#include "client/viewer/render/vectors.h"

namespace crumple::viewer {

/// The framebuffers of pictures of one size.
struct Targets {
    /// Throws std::runtime_error if the graphics driver cannot make them.
    Targets(const glm::ivec2& pixels, int samples);

    /// Copies `scene`'s colours to `picture`, or its depths to `depth_map`.
    void resolve(GLbitfield what) const;

    glm::ivec2 size;
    /// With several samples for each pixel.
    Framebuffer scene;
    Renderbuffer scene_colour;
    Renderbuffer scene_depth;

    Framebuffer picture;
    Texture picture_colour;
    Framebuffer depth;
    Texture depth_map;
    Framebuffer occlusion;
    Texture occlusion_map;
};

}  // namespace crumple::viewer
