#include "client/viewer/render/renderer.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include "client/viewer/render/images.h"

namespace crumple::viewer {
namespace {

void require_complete(const glm::ivec2& size) {
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        throw std::runtime_error("the graphics driver cannot draw " + std::to_string(size.x) + " by " +
                                 std::to_string(size.y) + " pixels; try a smaller --size, or --quality low");
    }
}

void attach_texture(const Framebuffer& framebuffer, const Texture& texture, const glm::ivec2& size, GLint format) {
    const bool is_depth = format == GL_DEPTH_COMPONENT24;
    bind(TextureUnit::kColour, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, format, size.x, size.y, 0, is_depth ? GL_DEPTH_COMPONENT : GL_RGBA, GL_UNSIGNED_BYTE,
                 nullptr);
    set_sampling(GL_NEAREST, GL_CLAMP_TO_EDGE);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.id());
    glFramebufferTexture2D(GL_FRAMEBUFFER, is_depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                           texture.id(), 0);
    if (is_depth) {
        glDrawBuffer(GL_NONE);
        glReadBuffer(GL_NONE);
    }
    require_complete(size);
}

constexpr glm::vec3 kTowardsSun{-0.42F, 0.62F, 0.66F};
constexpr int kSamples = 4;
/// Clouds and ripples come back to where they were after this long, so time never grows too large for a float.
constexpr double kSkyPeriodSeconds = 32'000;
/// How strongly a line shows through what is in front of it.
constexpr float kHiddenLineStrength = 0.3F;

/// The block of this name in common.glsl.
struct Frame {
    glm::mat4 view_projection;
    glm::mat4 inverse_view_projection;
    Shadows::Cascades cascades;
    glm::vec4 sun_and_time;
    glm::vec4 right_and_near;
    glm::vec4 up_and_far;
    glm::vec4 viewport;
};

}  // namespace

Targets::Targets(const glm::ivec2& pixels, int samples) : size(pixels) {
    glBindFramebuffer(GL_FRAMEBUFFER, scene.id());
    const auto attach = [&](const Renderbuffer& buffer, GLenum format, GLenum attachment) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffer.id());
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, size.x, size.y);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer.id());
    };
    attach(scene_colour, GL_RGBA8, GL_COLOR_ATTACHMENT0);
    attach(scene_depth, GL_DEPTH_COMPONENT24, GL_DEPTH_ATTACHMENT);
    require_complete(size);
    attach_texture(picture, picture_colour, size, GL_RGBA8);
    attach_texture(depth, depth_map, size, GL_DEPTH_COMPONENT24);
    attach_texture(occlusion, occlusion_map, size, GL_R8);
}

void Targets::resolve(GLbitfield what) const {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, scene.id());
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, what == GL_DEPTH_BUFFER_BIT ? depth.id() : picture.id());
    glBlitFramebuffer(0, 0, size.x, size.y, 0, 0, size.x, size.y, what, GL_NEAREST);
}

Renderer::Renderer(bool fine)
    : fine_(fine),
      shadows_(fine ? Shadows(2048, {16, 48, 170, 750}) : Shadows(1024, {50})),
      noise_(make_noise_texture()) {}

DrawStatistics Renderer::draw(DrawList& list, const Lens& lens) {
    if (!targets_ || targets_->size != lens.size) targets_.emplace(lens.size, fine_ ? kSamples : 0);
    const glm::mat4 view =
        glm::perspective(lens.field_of_view, lens.spread().x / lens.spread().y, Lens::kNear, Lens::kFar) *
        glm::lookAt(glm::vec3(0), lens.forward, kUp);
    const Shadows::Cascades cascades = shadows_.fit(lens, normalize(kTowardsSun));
    upload_frame(view, lens, cascades, list.seconds);
    bind(TextureUnit::kNoise, noise_);
    bind(TextureUnit::kDepth, targets_->depth_map);

    glDisable(GL_BLEND);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    glDepthMask(GL_TRUE);
    DrawStatistics statistics{.scene = {.meshes = list.surfaces.size(), .draws = list.surfaces.size()}};
    for (const Surface& surface : list.surfaces) statistics.scene.triangles += surface.full_triangles;
    const Culling culling(lens, list.tolerance);
    shadows_.draw(cascades, list.surfaces, culling, normalize(kTowardsSun), meshes_, statistics.shadows);

    glBindFramebuffer(GL_FRAMEBUFFER, targets_->scene.id());
    glViewport(0, 0, lens.size.x, lens.size.y);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    surface_.use();
    glUniform1i(surface_.uniform("blended"), 0);
    meshes_.draw_opaque(surface_, list.surfaces, culling, MeshPass::Sides::kAsShaded, statistics.view);
    targets_->resolve(GL_DEPTH_BUFFER_BIT);
    glDepthMask(GL_FALSE);
    if (fine_) darken_corners();
    glBindFramebuffer(GL_FRAMEBUFFER, targets_->scene.id());
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    cover_picture(sky_);

    surface_.use();
    glUniform1i(surface_.uniform("blended"), 1);
    meshes_.draw_blended(surface_, list.surfaces, culling, statistics.view);
    draw_dust(list.puffs, lens);
    draw_lines(list.lines);

    targets_->resolve(GL_COLOR_BUFFER_BIT);
    glBindFramebuffer(GL_FRAMEBUFFER, targets_->picture.id());
    glDisable(GL_DEPTH_TEST);
    return statistics;
}

void Renderer::present() const {
    const glm::ivec2 size = targets_->size;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, targets_->picture.id());
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, size.x, size.y, 0, 0, size.x, size.y, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void Renderer::upload_frame(const glm::mat4& view, const Lens& lens, const Shadows::Cascades& cascades,
                            double seconds) {
    const glm::vec2 size(lens.size);
    const Frame frame{view,
                      inverse(view),
                      cascades,
                      {normalize(kTowardsSun), std::fmod(seconds, kSkyPeriodSeconds)},
                      {lens.right(), Lens::kNear},
                      {lens.up(), Lens::kFar},
                      {size, lens.pixels_per_radian(), 0}};
    upload(GL_UNIFORM_BUFFER, frame_, std::as_bytes(std::span(&frame, 1)));
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, frame_.id());
}

void Renderer::cover_picture(const Program& program) const {
    program.use();
    glBindVertexArray(no_attributes_.id());
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void Renderer::darken_corners() const {
    glDisable(GL_DEPTH_TEST);
    glBindFramebuffer(GL_FRAMEBUFFER, targets_->occlusion.id());
    cover_picture(occlusion_);
    glBindFramebuffer(GL_FRAMEBUFFER, targets_->scene.id());
    bind(TextureUnit::kColour, targets_->occlusion_map);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ZERO, GL_SRC_COLOR);
    cover_picture(darken_);
    glEnable(GL_DEPTH_TEST);
}

void Renderer::draw_dust(std::vector<Puff>& puffs, const Lens& lens) const {
    if (puffs.empty()) return;
    std::ranges::stable_sort(puffs, std::greater{}, [&](const Puff& puff) { return dot(puff.centre, lens.forward); });
    dust_.use();
    glBindVertexArray(dust_attributes_.id());
    upload(GL_ARRAY_BUFFER, stream_, std::as_bytes(std::span(puffs)));
    set_attributes(sizeof(Puff), AttributeRate::kInstance,
                   {{0, 4, offsetof(Puff, centre)}, {1, 4, offsetof(Puff, colour)}, {2, 2, offsetof(Puff, pattern)}});
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(puffs.size()));
}

void Renderer::draw_lines(std::span<const LineEnd> lines) const {
    if (lines.empty()) return;
    lines_.use();
    glBindVertexArray(line_attributes_.id());
    upload(GL_ARRAY_BUFFER, stream_, as_bytes(lines));
    set_attributes(sizeof(LineEnd), AttributeRate::kVertex,
                   {{0, 3, offsetof(LineEnd, position)}, {1, 4, offsetof(LineEnd, colour), GL_UNSIGNED_BYTE}});
    for (const bool hidden : {true, false}) {
        glDepthFunc(hidden ? GL_GREATER : GL_LEQUAL);
        glUniform1f(lines_.uniform("strength"), hidden ? kHiddenLineStrength : 1);
        glDrawArrays(GL_LINES, 0, static_cast<GLsizei>(lines.size()));
    }
}

}  // namespace crumple::viewer
