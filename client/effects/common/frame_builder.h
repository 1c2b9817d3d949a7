#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "client/math/vectors.h"
#include "crumple/effects.h"

namespace crumple::client {

using Colour = std::array<std::uint8_t, 4>;

inline Colour faded(Colour colour, float share) {
    colour[3] = static_cast<std::uint8_t>(static_cast<float>(colour[3]) * std::clamp(share, 0.0F, 1.0F));
    return colour;
}

inline void write_vertex(EffectVertex& vertex, glm::vec3 position, glm::vec3 normal, std::array<float, 2> uv,
                         Colour colour) {
    vertex = {to_array(position), to_array(normal), uv, colour};
}

/// Names what an effect draws. No two are alike, unless one is a copy.
struct Revision {
    /// After a change to its vertices alone. For any other, make a new one.
    void move() { vertices = next(); }

    std::uint64_t vertices = next();
    std::uint64_t triangles = vertices;
    /// Its place among the revisions of the last frame that it was in.
    mutable std::size_t listed_at = 0;

private:
    static std::uint64_t next();
};

/// The buffers of one frame. They allocate only when a frame is larger than any before it.
class FrameBuilder {
public:
    /// Room in the latest mesh, all of which the caller fills. `first` is the index of the first of these vertices.
    /// It has no `indices` if the buffer still holds them.
    struct Room {
        std::span<EffectVertex> vertices;
        std::span<std::uint32_t> indices;
        std::uint32_t first = 0;

        /// These count from the room's first vertex.
        void copy_indices(std::span<const std::uint32_t> own) const;
    };

    /// `last` is another builder, which has the frame before and stays as it is while this one is filled.
    void clear(const FrameBuilder* last = nullptr);
    /// It continues the latest mesh if that is the same in all three.
    void begin_mesh(EffectMaterial material, std::uint32_t entity, const std::array<double, 3>& origin);
    Room add(std::size_t vertices, std::size_t indices);
    /// A convex polygon, of three corners or more. Their normals, texture coordinates and colours are the caller's.
    std::span<EffectVertex> add_polygon(std::size_t corners);
    /// Calls draw() to add to the latest mesh, unless the buffers still hold this revision, or it can be copied from
    /// the frame before. So what stands still costs nothing, or a copy if what comes before it has changed its size.
    template <class Draw>
    void add_revision(const Revision& revision, const Draw& draw) {
        if (keep(revision)) return;
        draw();
        finish_revision();
    }
    void add(const DustPuff& puff) { dust_.push_back(puff); }
    void add(const CrackedPane& pane) { cracked_panes_.push_back(pane); }

    EffectsFrame frame() const;

private:
    /// Where a revision is in the buffers.
    struct Written {
        Revision revision;
        std::uint32_t first_vertex = 0;
        std::uint32_t first_index = 0;
        /// What its indices count from.
        std::uint32_t base_vertex = 0;
        std::uint32_t vertex_count = 0;
        std::uint32_t index_count = 0;
    };

    bool continues_mesh() const;
    bool keep(const Revision& revision);
    bool copy_from_last(std::size_t listed_at, const Written& wanted);
    void finish_revision();

    /// The first `written_count_` are of this frame, and the rest of the last.
    std::vector<Written> written_;
    std::size_t written_count_ = 0;
    bool keeps_indices_ = false;
    const FrameBuilder* last_ = nullptr;
    /// A mesh is listed once it has something in it.
    EffectMesh next_;
    std::vector<EffectMesh> meshes_;
    /// These two only grow, so that nothing is cleared that is about to be written.
    std::vector<EffectVertex> vertices_;
    std::vector<std::uint32_t> indices_;
    std::uint32_t vertex_count_ = 0;
    std::uint32_t index_count_ = 0;
    std::vector<DustPuff> dust_;
    std::vector<CrackedPane> cracked_panes_;
};

}  // namespace crumple::client
