// Owners of OpenGL's objects. All need a current context, from their start to their end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>

#include <epoxy/gl.h>

namespace crumple::viewer {

enum class GlKind : std::uint8_t { kBuffer, kTexture, kVertexArray, kFramebuffer, kRenderbuffer, kProgram };

GLuint create_object(GlKind kind);
void delete_object(GlKind kind, GLuint id);

template <GlKind Kind>
class GlObject {
public:
    GlObject() = default;
    GlObject(GlObject&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
    GlObject& operator=(GlObject&& other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }
    ~GlObject() { delete_object(Kind, id_); }

    GLuint id() const { return id_; }

private:
    GLuint id_ = create_object(Kind);
};

using Buffer = GlObject<GlKind::kBuffer>;
using Texture = GlObject<GlKind::kTexture>;
using VertexArray = GlObject<GlKind::kVertexArray>;
using Framebuffer = GlObject<GlKind::kFramebuffer>;
using Renderbuffer = GlObject<GlKind::kRenderbuffer>;

/// Every shader finds a sampler of one name in the same unit.
enum class TextureUnit : std::uint8_t { kColour, kNoise, kShadow, kDepth, kInstances, kFirstInstances };

void bind(TextureUnit unit, const Texture& texture, GLenum target = GL_TEXTURE_2D);
/// For the texture that was bound last.
void set_sampling(GLenum filter, GLenum wrap, GLenum target = GL_TEXTURE_2D);

/// Binds the buffer, and replaces what it holds.
void upload(GLenum target, const Buffer& buffer, std::span<const std::byte> bytes, GLenum usage = GL_STREAM_DRAW);

class GrowingBuffer {
public:
    void replace(std::span<const std::byte> bytes);
    /// Keeps the rest. Returns whether it had to grow, which gives it another id.
    bool write(std::size_t offset, std::span<const std::byte> bytes);

    GLuint id() const { return buffer_.id(); }

private:
    Buffer buffer_;
    std::size_t size_ = 0;
};

/// An array that shaders read with texelFetch.
class BufferTexture {
public:
    /// It leaves it bound to the unit.
    void fill(TextureUnit unit, GLenum format, std::span<const std::byte> bytes) const;

private:
    Buffer buffer_;
    Texture texture_;
};

/// Where an attribute is in the bound array buffer. Bytes are read as shares of 255.
struct Attribute {
    GLuint location = 0;
    GLint components = 4;
    std::size_t offset = 0;
    GLenum type = GL_FLOAT;
};
enum class AttributeRate : std::uint8_t { kVertex, kInstance };
void set_attributes(std::size_t stride, AttributeRate rate, std::initializer_list<Attribute> attributes);

/// OpenGL takes an offset into a buffer in the form of a pointer.
const void* buffer_offset(std::size_t bytes);

class Program {
public:
    /// Of these files in the shaders' folder, in order, after common.glsl. Throws std::runtime_error.
    Program(std::initializer_list<std::string_view> files);

    void use() const { glUseProgram(program_.id()); }
    GLint uniform(const char* name) const { return glGetUniformLocation(program_.id(), name); }

private:
    GlObject<GlKind::kProgram> program_;
};

}  // namespace crumple::viewer
