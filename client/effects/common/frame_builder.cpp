#include "client/effects/common/frame_builder.h"

#include <atomic>
#include <utility>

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

std::uint64_t Revision::next() {
    static std::atomic<std::uint64_t> last = 0;
    return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

void FrameBuilder::Room::copy_indices(std::span<const std::uint32_t> own) const {
    if (indices.empty()) return;
    if (first == 0) {
        std::copy_n(own.data(), own.size(), indices.data());
    } else {
        std::ranges::transform(own, indices.begin(), [shift = first](std::uint32_t index) { return index + shift; });
    }
}

void FrameBuilder::clear(const FrameBuilder* last) {
    last_ = last;
    written_.resize(std::exchange(written_count_, 0));
    meshes_.clear();
    dust_.clear();
    cracked_panes_.clear();
    vertex_count_ = 0;
    index_count_ = 0;
}

void FrameBuilder::begin_mesh(EffectMaterial material, std::uint32_t entity, const std::array<double, 3>& origin) {
    next_ = {material, entity, origin, vertex_count_, 0, index_count_, 0};
}

bool FrameBuilder::continues_mesh() const {
    return !meshes_.empty() && meshes_.back().material == next_.material && meshes_.back().entity == next_.entity &&
           meshes_.back().origin == next_.origin;
}

bool FrameBuilder::keep(const Revision& revision) {
    const std::size_t listed_at = std::exchange(revision.listed_at, written_count_);
    if (written_count_ == written_.size()) written_.emplace_back();
    Written& written = written_[written_count_++];
    const std::uint32_t base = continues_mesh() ? meshes_.back().vertex_count : 0;
    keeps_indices_ = written.revision.triangles == revision.triangles && written.first_index == index_count_ &&
                     written.base_vertex == base;
    if (!keeps_indices_ || written.revision.vertices != revision.vertices || written.first_vertex != vertex_count_) {
        written = {revision, vertex_count_, index_count_, base};
        return copy_from_last(listed_at, written);
    }
    if (written.vertex_count > 0) add(written.vertex_count, written.index_count);
    keeps_indices_ = false;
    return true;
}

bool FrameBuilder::copy_from_last(std::size_t listed_at, const Written& wanted) {
    if (last_ == nullptr || listed_at >= last_->written_count_) return false;
    const Written& old = last_->written_[listed_at];
    if (old.revision.vertices != wanted.revision.vertices || old.base_vertex != wanted.base_vertex) return false;
    if (old.vertex_count > 0) {
        const Room room = add(old.vertex_count, old.index_count);
        std::copy_n(last_->vertices_.data() + old.first_vertex, room.vertices.size(), room.vertices.data());
        std::copy_n(last_->indices_.data() + old.first_index, room.indices.size(), room.indices.data());
    }
    finish_revision();
    return true;
}

void FrameBuilder::finish_revision() {
    Written& written = written_[written_count_ - 1];
    written.vertex_count = vertex_count_ - written.first_vertex;
    written.index_count = index_count_ - written.first_index;
    keeps_indices_ = false;
}

FrameBuilder::Room FrameBuilder::add(std::size_t vertices, std::size_t indices) {
    if (!continues_mesh()) meshes_.push_back(next_);
    EffectMesh& mesh = meshes_.back();
    Room room{take_room(vertices_, vertex_count_, vertices), take_room(indices_, index_count_, indices),
              mesh.vertex_count};
    if (keeps_indices_) room.indices = {};
    mesh.vertex_count = vertex_count_ - mesh.first_vertex;
    mesh.index_count = index_count_ - mesh.first_index;
    return room;
}

std::span<EffectVertex> FrameBuilder::add_polygon(std::size_t corners) {
    const Room room = add(corners, 3 * (corners - 2));
    for (std::uint32_t i = 0; 3 * i < room.indices.size(); ++i) {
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
