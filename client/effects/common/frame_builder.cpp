#include "client/effects/common/frame_builder.h"

namespace crumple::client {
namespace {

template <class T>
std::span<T> take_room(std::vector<T>& buffer, std::uint32_t& used, std::size_t count) {
    if (used + count > buffer.size()) buffer.resize(2 * (used + count));
    const std::span<T> room(buffer.data() + used, count);
    used += static_cast<std::uint32_t>(count);
    return room;
}

}  // namespace

void FrameBuilder::Room::copy_indices(std::span<const std::uint32_t> own) const {
    if (first == 0) {
        std::ranges::copy(own, indices.begin());
    } else {
        std::ranges::transform(own, indices.begin(), [shift = first](std::uint32_t index) { return index + shift; });
    }
}

void FrameBuilder::clear() {
    meshes_.clear();
    dust_.clear();
    cracked_panes_.clear();
    vertex_count_ = 0;
    index_count_ = 0;
}

void FrameBuilder::begin_mesh(EffectMaterial material, std::uint32_t entity, const std::array<double, 3>& origin) {
    next_ = {material, entity, origin, vertex_count_, 0, index_count_, 0};
}

FrameBuilder::Room FrameBuilder::add(std::size_t vertices, std::size_t indices) {
    if (meshes_.empty() || meshes_.back().material != next_.material || meshes_.back().entity != next_.entity ||
        meshes_.back().origin != next_.origin) {
        meshes_.push_back(next_);
    }
    EffectMesh& mesh = meshes_.back();
    const Room room{take_room(vertices_, vertex_count_, vertices), take_room(indices_, index_count_, indices),
                    mesh.vertex_count};
    mesh.vertex_count = vertex_count_ - mesh.first_vertex;
    mesh.index_count = index_count_ - mesh.first_index;
    return room;
}

std::span<EffectVertex> FrameBuilder::add_polygon(std::size_t corners) {
    const Room room = add(corners, 3 * (corners - 2));
    for (std::uint32_t i = 0; i + 2 < corners; ++i) {
        room.indices[3 * i] = room.first;
        room.indices[3 * i + 1] = room.first + i + 1;
        room.indices[3 * i + 2] = room.first + i + 2;
    }
    return room.vertices;
}

EffectsFrame FrameBuilder::frame() const {
    return {.meshes = meshes_,
            .vertices = std::span(vertices_).first(vertex_count_),
            .indices = std::span(indices_).first(index_count_),
            .dust = dust_,
            .cracked_panes = cracked_panes_};
}

}  // namespace crumple::client
