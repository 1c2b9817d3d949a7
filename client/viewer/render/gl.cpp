#include "client/viewer/render/gl.h"

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>
#include <string>
#include <vector>

#include "client/viewer/shaders/shader_text.h"

namespace crumple::viewer {
namespace {

/// In the order of TextureUnit.
constexpr std::array kSamplerNames = {"colour_map", "noise_map", "shadow_map",
                                      "depth_map",  "instances", "first_instances"};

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

void GrowingBuffer::replace(std::span<const std::byte> bytes) {
    upload(GL_COPY_WRITE_BUFFER, buffer_, bytes);
    size_ = bytes.size();
}

bool GrowingBuffer::write(std::size_t offset, std::span<const std::byte> bytes) {
    constexpr std::size_t kLeastSize = 1U << 20U;
    const bool grows = offset + bytes.size() > size_;
    if (grows) {
        const Buffer old = std::exchange(buffer_, {});
        const std::size_t old_size = std::exchange(size_, std::max((offset + bytes.size()) * 3 / 2, kLeastSize));
        glBindBuffer(GL_COPY_READ_BUFFER, old.id());
        glBindBuffer(GL_COPY_WRITE_BUFFER, id());
        glBufferData(GL_COPY_WRITE_BUFFER, static_cast<GLsizeiptr>(size_), nullptr, GL_DYNAMIC_DRAW);
        if (old_size > 0) {
            glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, static_cast<GLsizeiptr>(old_size));
        }
    }
    glBindBuffer(GL_COPY_WRITE_BUFFER, id());
    glBufferSubData(GL_COPY_WRITE_BUFFER, static_cast<GLintptr>(offset), static_cast<GLsizeiptr>(bytes.size()),
                    bytes.data());
    return grows;
}

void BufferTexture::fill(TextureUnit unit, GLenum format, std::span<const std::byte> bytes) const {
    upload(GL_TEXTURE_BUFFER, buffer_, bytes);
    bind(unit, texture_, GL_TEXTURE_BUFFER);
    glTexBuffer(GL_TEXTURE_BUFFER, format, buffer_.id());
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
