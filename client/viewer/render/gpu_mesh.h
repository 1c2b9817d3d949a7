#pragma once

#include "client/viewer/render/gl.h"
#include "crumple/view_types.h"

namespace crumple::viewer {

/// What the shaders are told of a vertex, beyond the library's own struct.
struct VertexExtra {
    VertexDamage damage;
    /// Its mesh's `slot`, by which it finds its instance in a call that draws many meshes.
    float slot = 0;
};

/// The triangles of any number of meshes, in the graphics card's memory.
class GpuMesh {
public:
    /// In place of all that it had.
    template <class Vertex>
    void fill(std::span<const Vertex> vertices, std::span<const VertexExtra> extras,
              std::span<const std::uint32_t> indices) {
        vertices_.replace(as_bytes(vertices));
        extras_.replace(as_bytes(extras));
        indices_.replace(as_bytes(indices));
        point_at_buffers<Vertex>();
    }

    /// These two keep the rest, and make room if need be.
    template <class Vertex>
    void write_vertices(std::size_t first, std::span<const Vertex> vertices, std::span<const VertexExtra> extras) {
        const bool has_moved = vertices_.write(first * sizeof(Vertex), as_bytes(vertices));
        if (extras_.write(first * sizeof(VertexExtra), as_bytes(extras)) || has_moved) point_at_buffers<Vertex>();
    }
    void write_indices(std::size_t first, std::span<const std::uint32_t> indices) {
        indices_.write(first * sizeof(std::uint32_t), as_bytes(indices));
    }

    void bind() const {
        glBindVertexArray(array_.id());
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices_.id());
        // For the kind of colour that it lacks.
        glVertexAttrib4f(kSrgbLocation, 1, 1, 1, 1);
        glVertexAttrib4f(kLinearLocation, 1, 1, 1, 1);
    }

    /// Counts up as they are made.
    std::uint32_t serial() const { return serial_; }

private:
    // As in instance.glsl.
    static constexpr GLuint kSrgbLocation = 3;
    static constexpr GLuint kLinearLocation = 4;
    static constexpr GLuint kExtraLocation = 5;

    /// A Vertex has a `position`, a `normal` and a `uv` of floats, and a `colour` of sRGB bytes or linear floats.
    template <class Vertex>
    void point_at_buffers() const {
        glBindVertexArray(array_.id());
        glBindBuffer(GL_ARRAY_BUFFER, vertices_.id());
        set_attributes(
            sizeof(Vertex), AttributeRate::kVertex,
            {{0, 3, offsetof(Vertex, position)},
             {1, 3, offsetof(Vertex, normal)},
             {2, 2, offsetof(Vertex, uv)},
             sizeof(Vertex::colour) == 4 ? Attribute{kSrgbLocation, 4, offsetof(Vertex, colour), GL_UNSIGNED_BYTE}
                                         : Attribute{kLinearLocation, 4, offsetof(Vertex, colour)}});
        glBindBuffer(GL_ARRAY_BUFFER, extras_.id());
        set_attributes(sizeof(VertexExtra), AttributeRate::kVertex, {{kExtraLocation, 3, 0}});
    }

    static inline std::uint32_t next_serial = 0;

    std::uint32_t serial_ = next_serial++;
    VertexArray array_;
    GrowingBuffer vertices_;
    GrowingBuffer extras_;
    GrowingBuffer indices_;
};

struct Triangles {
    const GpuMesh* mesh = nullptr;
    /// A small number that no other mesh in the picture has. Its levels of detail share it.
    std::uint32_t slot = 0;
    std::uint32_t first_index = 0;
    std::uint32_t index_count = 0;
    /// What is added to each index.
    std::uint32_t first_vertex = 0;
};

}  // namespace crumple::viewer
