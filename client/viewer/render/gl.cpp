#include "client/viewer/render/gl.h"

#include <array>
#include <bit>
#include <stdexcept>
#include <string>
#include <vector>

#include "client/viewer/shaders/shader_text.h"

namespace crumple::viewer {
namespace {

/// In the order of TextureUnit.
constexpr std::array kSamplerNames = {"colour_map", "noise_map", "shadow_map", "depth_map"};

using DriverMessage = std::array<char, 2048>;

void attach_stage(GLuint program, GLenum stage, std::initializer_list<std::string_view> files) {
    std::vector<const char*> texts = {"#version 330 core\n",
                                      stage == GL_VERTEX_SHADER ? "#define VERTEX\n" : "#define FRAGMENT\n",
                                      shader_text("common")};
    for (const std::string_view file : files) texts.push_back(shader_text(file));
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, static_cast<GLsizei>(texts.size()), texts.data(), nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    // It lasts for as long as it is attached.
    glDeleteShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled == 0) {
        DriverMessage message{};
        glGetShaderInfoLog(shader, sizeof(message), nullptr, message.data());
        throw std::runtime_error("the graphics driver refused " + std::string(*std::rbegin(files)) +
                                 ".glsl: " + message.data());
    }
}

}  // namespace

GLuint create_object(GlKind kind) {
    GLuint id = 0;
    switch (kind) {
        case GlKind::kBuffer:
            glGenBuffers(1, &id);
            break;
        case GlKind::kTexture:
            glGenTextures(1, &id);
            break;
        case GlKind::kVertexArray:
            glGenVertexArrays(1, &id);
            break;
        case GlKind::kFramebuffer:
            glGenFramebuffers(1, &id);
            break;
        case GlKind::kRenderbuffer:
            glGenRenderbuffers(1, &id);
            break;
        case GlKind::kProgram:
            id = glCreateProgram();
            break;
    }
    return id;
}

void delete_object(GlKind kind, GLuint id) {
    switch (kind) {
        case GlKind::kBuffer:
            glDeleteBuffers(1, &id);
            break;
        case GlKind::kTexture:
            glDeleteTextures(1, &id);
            break;
        case GlKind::kVertexArray:
            glDeleteVertexArrays(1, &id);
            break;
        case GlKind::kFramebuffer:
            glDeleteFramebuffers(1, &id);
            break;
        case GlKind::kRenderbuffer:
            glDeleteRenderbuffers(1, &id);
            break;
        case GlKind::kProgram:
            glDeleteProgram(id);
            break;
    }
}

void bind(TextureUnit unit, const Texture& texture, GLenum target) {
    glActiveTexture(GL_TEXTURE0 + static_cast<GLenum>(unit));
    glBindTexture(target, texture.id());
}

void set_sampling(GLenum filter, GLenum wrap, GLenum target) {
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, static_cast<GLint>(filter));
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, filter == GL_NEAREST ? GL_NEAREST : GL_LINEAR);
    glTexParameteri(target, GL_TEXTURE_WRAP_S, static_cast<GLint>(wrap));
    glTexParameteri(target, GL_TEXTURE_WRAP_T, static_cast<GLint>(wrap));
}

void upload(GLenum target, const Buffer& buffer, std::span<const std::byte> bytes, GLenum usage) {
    glBindBuffer(target, buffer.id());
    glBufferData(target, static_cast<GLsizeiptr>(bytes.size()), bytes.data(), usage);
}

void set_attributes(std::size_t stride, AttributeRate rate, std::initializer_list<Attribute> attributes) {
    for (const Attribute& attribute : attributes) {
        glEnableVertexAttribArray(attribute.location);
        glVertexAttribPointer(attribute.location, attribute.components, attribute.type,
                              attribute.type == GL_UNSIGNED_BYTE ? GL_TRUE : GL_FALSE, static_cast<GLsizei>(stride),
                              buffer_offset(attribute.offset));
        glVertexAttribDivisor(attribute.location, rate == AttributeRate::kInstance ? 1 : 0);
    }
}

const void* buffer_offset(std::size_t bytes) { return std::bit_cast<const void*>(bytes); }

Program::Program(std::initializer_list<std::string_view> files) {
    const GLuint id = program_.id();
    attach_stage(id, GL_VERTEX_SHADER, files);
    attach_stage(id, GL_FRAGMENT_SHADER, files);
    glLinkProgram(id);
    GLint linked = 0;
    glGetProgramiv(id, GL_LINK_STATUS, &linked);
    if (linked == 0) {
        DriverMessage message{};
        glGetProgramInfoLog(id, sizeof(message), nullptr, message.data());
        throw std::runtime_error(std::string("the graphics driver cannot link a shader: ") + message.data());
    }
    use();
    for (std::size_t unit = 0; unit < kSamplerNames.size(); ++unit) {
        glUniform1i(uniform(kSamplerNames[unit]), static_cast<GLint>(unit));
    }
}

}  // namespace crumple::viewer
