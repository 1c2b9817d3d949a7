#include "client/viewer/render/shadows.h"

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

namespace crumple::viewer {

Shadows::Shadows(int side, std::vector<float> reaches) : side_(side), reaches_(std::move(reaches)) {
    bind(TextureUnit::kShadow, maps_, GL_TEXTURE_2D_ARRAY);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_DEPTH_COMPONENT24, side, side, static_cast<GLsizei>(reaches_.size()), 0,
                 GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, nullptr);
    set_sampling(GL_LINEAR, GL_CLAMP_TO_EDGE, GL_TEXTURE_2D_ARRAY);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.id());
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
}

Shadows::Cascades Shadows::fit(const Lens& lens, const glm::vec3& to_sun) const {
    const glm::dmat3 to_light(glm::lookAt(glm::vec3(0), -to_sun, kUp));
    Cascades cascades;
    for (std::size_t i = 0; i < reaches_.size(); ++i) {
        // A ball's size does not change as the eye turns, and it moves by whole texels, so edges do not shimmer.
        const float radius = reaches_[i] * 0.7F;
        const double texel = 2.0 * radius / side_;
        const glm::dvec3 centre = to_light * (lens.eye + glm::dvec3(lens.forward * (reaches_[i] * 0.6F)));
        const glm::vec3 middle(round(centre / texel) * texel - to_light * lens.eye);
        cascades.matrices[i] = glm::ortho(-radius, radius, -radius, radius, -radius, radius) * placed(-middle) *
                               glm::mat4(glm::mat3(to_light));
        cascades.texels[static_cast<int>(i)] = static_cast<float>(texel);
    }
    return cascades;
}

void Shadows::draw(const Cascades& cascades, std::span<const Surface> surfaces, const Culling& view,
                   const glm::vec3& to_sun, MeshPass& pass, DrawCounts& counts) const {
    program_.use();
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.id());
    glViewport(0, 0, side_, side_);
    // What is nearer the sun than a cascade is flattened onto it, and so still casts.
    glEnable(GL_DEPTH_CLAMP);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(1.5F, 16);
    for (int i = 0; i < static_cast<int>(reaches_.size()); ++i) {
        glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, maps_.id(), 0, i);
        glClear(GL_DEPTH_BUFFER_BIT);
        glUniform1i(program_.uniform("cascade"), i);
        const Culling casters = view.for_casters(cascades.matrices[i], cascades.texels[i], to_sun);
        pass.draw_opaque(program_, surfaces, casters, MeshPass::Sides::kBoth, counts);
    }
    glDisable(GL_POLYGON_OFFSET_FILL);
    glDisable(GL_DEPTH_CLAMP);
    bind(TextureUnit::kShadow, maps_, GL_TEXTURE_2D_ARRAY);
}

}  // namespace crumple::viewer
