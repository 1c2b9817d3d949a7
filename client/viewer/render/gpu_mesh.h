#pragma once

#include <optional>

#include "client/viewer/render/gl.h"
#include "crumple/view_types.h"

namespace crumple::viewer {

/// Triangles in the graphics card's memory.
class GpuMesh {
public:
    /// A Vertex has a `position`, a `normal` and a `uv` of floats, and a `colour` of sRGB bytes or linear floats.
    template <class Vertex>
    void fill(std::span<const Vertex> vertices, std::span<const std::uint32_t> indices, GLenum usage) {
        bind();
        upload(GL_ARRAY_BUFFER, vertices_, as_bytes(vertices), usage);
        upload(GL_ELEMENT_ARRAY_BUFFER, indices_, as_bytes(indices), usage);
        set_attributes(
            sizeof(Vertex), AttributeRate::kVertex,
            {{0, 3, offsetof(Vertex, position)}, {1, 3, offsetof(Vertex, normal)}, {2, 2, offsetof(Vertex, uv)}});
        set_attributes(
            sizeof(Vertex), AttributeRate::kVertex,
            {sizeof(Vertex::colour) == 4 ? Attribute{kSrgbLocation, 4, offsetof(Vertex, colour), GL_UNSIGNED_BYTE}
                                         : Attribute{kLinearLocation, 4, offsetof(Vertex, colour)}});
    }

    /// After fill(), for a mesh that always has it.
    void fill_damage(std::span<const VertexDamage> damage) {
        if (!damage_) damage_.emplace();
        upload(GL_ARRAY_BUFFER, *damage_, as_bytes(damage), GL_STATIC_DRAW);
        set_attributes(sizeof(VertexDamage), AttributeRate::kVertex, {{kDamageLocation, 2, 0}});
    }

    void bind() const {
        glBindVertexArray(array_.id());
        // For the kind of colour that it lacks.
        glVertexAttrib4f(kSrgbLocation, 1, 1, 1, 1);
        glVertexAttrib4f(kLinearLocation, 1, 1, 1, 1);
        glVertexAttrib2f(kDamageLocation, 0, 0);
    }

    /// Counts up as meshes are made.
    std::uint32_t serial() const { return serial_; }

private:
    static constexpr GLuint kSrgbLocation = 3;
    static constexpr GLuint kLinearLocation = 10;
    static constexpr GLuint kDamageLocation = 11;

    static inline std::uint32_t next_serial = 0;

    std::uint32_t serial_ = next_serial++;
    VertexArray array_;
    Buffer vertices_;
    Buffer indices_;
    std::optional<Buffer> damage_;
};

}  // namespace crumple::viewer
