#pragma once

#include "client/viewer/render/draw_list.h"

namespace crumple::viewer {

/// Draws surfaces with the program in use. Those with the same triangles and texture are instances in one call.
class MeshPass {
public:
    /// A surface casts a shadow even with its back to the sun.
    enum class Sides : std::uint8_t { kAsShaded, kBoth };

    MeshPass();

    /// Draws the opaque ones that reach into the view. A shadow's view has no near side, so that is never checked.
    void draw_opaque(std::span<const Surface> surfaces, const glm::mat4& view, Sides sides);
    /// Furthest first.
    void draw_blended(std::span<const Surface> surfaces, const glm::mat4& view);

private:
    struct Instance {
        glm::mat4 transform;
        glm::vec4 colour;
        glm::vec4 shading;
    };

    void choose(std::span<const Surface> surfaces, const glm::mat4& view, bool blended);
    void draw_chosen(Sides sides);

    Texture white_;
    Buffer buffer_;
    std::vector<const Surface*> chosen_;
    std::vector<Instance> instances_;
};

}  // namespace crumple::viewer
