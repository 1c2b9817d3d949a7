#include "client/changes/resource_changes.h"

#include <utility>

#include "client/meshes/mesh_store.h"

namespace crumple::client {

void ResourceChanges::update(const MeshStore* store, bool is_same_store, std::span<const InstanceChange> instances) {
    images_.clear();
    materials_.clear();
    meshes_.clear();
    if (!is_same_store) remove_all();
    if (store == nullptr) return;
    follow_meshes(*store);
    for (const InstanceChange& change : instances) {
        if (change.kind == ChangeKind::kAdded) need(change.drawable, *store);
    }
}

void ResourceChanges::remove_all() {
    for (const auto& [id, revision] : std::exchange(revisions_, {})) meshes_.push_back({id, ChangeKind::kRemoved});
    for (const std::uint32_t id : std::exchange(known_materials_, {})) materials_.push_back({id, ChangeKind::kRemoved});
    for (const std::uint32_t id : std::exchange(known_images_, {})) images_.push_back({id, ChangeKind::kRemoved});
    position_ = 0;
}

void ResourceChanges::follow_meshes(const MeshStore& store) {
    if (!store.log().read(position_, suspects_)) {
        for (const auto& [id, revision] : revisions_) suspects_.push_back(id);
    }
    for (const std::uint32_t id : suspects_) {
        if (store.find_mesh(id) == nullptr && revisions_.erase(id) != 0) meshes_.push_back({id, ChangeKind::kRemoved});
    }
    for (const std::uint32_t id : suspects_) {
        const auto known = revisions_.find(id);
        if (known == revisions_.end()) continue;
        const std::uint32_t revision = store.find_mesh(id)->revision;
        if (std::exchange(known->second, revision) != revision) meshes_.push_back({id, ChangeKind::kUpdated});
    }
}

void ResourceChanges::need(const Drawable& drawable, const MeshStore& store) {
    if (!revisions_.try_emplace(drawable.mesh, store.find_mesh(drawable.mesh)->revision).second) return;
    meshes_.push_back({drawable.mesh, ChangeKind::kAdded});
    if (!known_materials_.insert(drawable.material).second) return;
    materials_.push_back({drawable.material, ChangeKind::kAdded});
    const std::uint32_t image = store.find_material(drawable.material)->image;
    if (image != 0 && known_images_.insert(image).second) images_.push_back({image, ChangeKind::kAdded});
}

}  // namespace crumple::client
