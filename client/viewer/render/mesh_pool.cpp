#include "client/viewer/render/mesh_pool.h"

#include <algorithm>

namespace crumple::viewer {

void MeshPool::begin_frame(const View& view) {
    constexpr std::int64_t kSimplifiedTrianglesAFrame = 2'000;
    // A view never reuses an id, so what has gone can wait.
    constexpr std::uint64_t kFramesBetweenSweeps = 16;
    // A large mesh overdraws the allowance, and the frames that follow pay that back.
    if (frame_++ > 0) allowance_ = std::min<std::int64_t>(allowance_, 0) + kSimplifiedTrianglesAFrame;
    if (frame_ % kFramesBetweenSweeps != 0) return;
    for (auto at = entries_.begin(); at != entries_.end();) {
        if (view.find_mesh(at->first) != nullptr) {
            ++at;
            continue;
        }
        Entry& entry = at->second;
        drop_levels(entry);
        slots_.give_back({entry.slot, 1});
        vertices_.give_back(entry.vertices);
        indices_.give_back(entry.indices);
        at = entries_.erase(at);
    }
}

Triangles MeshPool::triangles_of(const RenderMesh& mesh, float error, Seams seams) {
    constexpr std::uint32_t kFewestToSimplify = 32;
    Entry& entry = uploaded(mesh);
    const std::uint32_t triangles = entry.indices.count / 3;
    if (error < DetailLevel::kFinestError) return {&buffers_, entry.slot, entry.indices.first, entry.indices.count};
    if (!entry.is_simplified && triangles >= kFewestToSimplify && allowance_ > 0 && frame_ >= entry.steady_from_frame) {
        entry.is_simplified = true;
        allowance_ -= triangles;
        for (const DetailLevel& level : detail_levels_of(mesh, seams)) {
            entry.levels.push_back({add_indices(entry, level.indices), level.error});
        }
    }
    Range chosen = entry.indices;
    for (const Level& level : entry.levels) {
        if (level.error <= error) chosen = level.indices;
    }
    return {&buffers_, entry.slot, chosen.first, chosen.count};
}

MeshPool::Entry& MeshPool::uploaded(const RenderMesh& mesh) {
    constexpr std::uint64_t kFramesToSteady = 30;
    const auto [found, is_new] = entries_.try_emplace(mesh.id);
    Entry& entry = found->second;
    if (is_new) {
        entry.slot = take_slot();
        entry.vertices = vertices_.take(mesh.vertices.size());
        entry.indices = add_indices(entry, mesh.indices);
    } else if (entry.revision == mesh.revision) {
        return entry;
    } else {
        drop_levels(entry);
        entry.steady_from_frame = frame_ + kFramesToSteady;
    }
    entry.revision = mesh.revision;
    extras_.assign(mesh.vertices.size(), {.slot = static_cast<float>(entry.slot)});
    for (std::size_t i = 0; i < mesh.damage.size(); ++i) extras_[i].damage = mesh.damage[i];
    buffers_.write_vertices(entry.vertices.first, mesh.vertices, extras_);
    return entry;
}

// They count from the start of the pool, so that meshes that lie side by side in it are drawn as one run.
Range MeshPool::add_indices(const Entry& entry, std::span<const std::uint32_t> indices) {
    shifted_.assign(indices.begin(), indices.end());
    for (std::uint32_t& index : shifted_) index += entry.vertices.first;
    const Range range = indices_.take(indices.size());
    buffers_.write_indices(range.first, shifted_);
    return range;
}

void MeshPool::drop_levels(Entry& entry) {
    for (const Level& level : entry.levels) indices_.give_back(level.indices);
    entry.levels.clear();
    entry.is_simplified = false;
}

}  // namespace crumple::viewer
