#include "client/viewer/render/targets.h"

#include <stdexcept>
#include <string>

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

}  // namespace crumple::viewer
