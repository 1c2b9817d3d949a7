#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "crumple/changes.h"

namespace crumple::client {

class MeshStore;

/// Lists the meshes, materials and images that instances have come to need, and what has since become of those.
class ResourceChanges {
public:
    /// `store` is null for none. Unless `is_same_store`, it has not seen this one before.
    void update(const MeshStore* store, bool is_same_store, std::span<const InstanceChange> instances);

    std::span<const Change> images() const { return images_; }
    std::span<const Change> materials() const { return materials_; }
    std::span<const Change> meshes() const { return meshes_; }

private:
    void remove_all();
    void follow_meshes(const MeshStore& store);
    void need(const Drawable& drawable, const MeshStore& store);

    /// By mesh.
    std::map<std::uint32_t, std::uint32_t> revisions_;
    /// A store keeps these two for as long as it lasts.
    std::set<std::uint32_t> known_materials_;
    std::set<std::uint32_t> known_images_;
    std::uint64_t position_ = 0;
    std::vector<std::uint32_t> suspects_;

    std::vector<Change> images_;
    std::vector<Change> materials_;
    std::vector<Change> meshes_;
};

}  // namespace crumple::client
