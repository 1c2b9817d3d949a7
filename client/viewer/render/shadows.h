#pragma once

#include "client/viewer/render/lens.h"
#include "client/viewer/render/mesh_pass.h"

namespace crumple::viewer {

/// The sun's depth maps: cascades, each of which covers more of the view in less detail.
class Shadows {
public:
    static constexpr std::size_t kMaxCascades = 4;

    struct Cascades {
        std::array<glm::mat4, kMaxCascades> matrices{};
        /// The width of a texel in each. It is 0 for one that is not there.
        glm::vec4 texels{0};
    };

    /// `reaches` says how far ahead of the eye each cascade ends.
    Shadows(int side, std::vector<float> reaches);

    Cascades fit(const Lens& lens, const glm::vec3& to_sun) const;
    /// The frame's uniforms must hold these cascades. It leaves the maps bound for the shaders to read.
    void draw(const Cascades& cascades, std::span<const Surface> surfaces, const Culling& view, const glm::vec3& to_sun,
              MeshPass& pass, DrawCounts& counts) const;

private:
    int side_;
    std::vector<float> reaches_;
    Program program_{"instance", "caster"};
    Texture maps_;
    Framebuffer framebuffer_;
};

}  // namespace crumple::viewer
