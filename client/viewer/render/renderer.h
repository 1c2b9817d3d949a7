#pragma once

#include <optional>

#include "client/viewer/render/gl.h"
#include "client/viewer/render/shadows.h"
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

/// Turns a DrawList into a picture: shadows, opaque surfaces, sky, occlusion, glass, dust and then lines.
class Renderer {
public:
    /// Without `fine` there is no anti-aliasing or occlusion, and one coarse shadow map.
    explicit Renderer(bool fine);

    /// It leaves the picture bound, to be drawn over, saved or presented. It sorts the list's puffs.
    DrawStatistics draw(DrawList& list, const Lens& lens);
    /// Copies the picture to the window's back buffer.
    void present() const;

private:
    void upload_frame(const glm::mat4& view, const Lens& lens, const Shadows::Cascades& cascades, double seconds);
    void cover_picture(const Program& program) const;
    void darken_corners() const;
    void draw_dust(std::vector<Puff>& puffs, const Lens& lens) const;
    void draw_lines(std::span<const LineEnd> lines) const;

    bool fine_;
    Shadows shadows_;
    MeshPass meshes_;
    std::optional<Targets> targets_;
    Texture noise_;
    Buffer frame_;
    Buffer stream_;
    VertexArray no_attributes_;
    VertexArray dust_attributes_;
    VertexArray line_attributes_;
    Program surface_{"instance", "shadow", "grain", "wreck", "surface"};
    Program sky_{"screen", "sky"};
    Program occlusion_{"screen", "occlusion"};
    Program darken_{"screen", "darken"};
    Program dust_{"dust"};
    Program lines_{"lines"};
};

}  // namespace crumple::viewer
