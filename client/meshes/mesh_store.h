#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "client/meshes/change_log.h"
#include "client/meshes/polygons.h"
#include "client/meshes/resource_ids.h"

namespace crumple::client {

class MeshStore;

/// A mesh that a game can find by its id, for as long as this lasts.
class StoredMesh {
public:
    StoredMesh(MeshStore& store, std::uint32_t id) : shown{.id = id}, store_(store) {}
    StoredMesh(const StoredMesh&) = delete;
    StoredMesh& operator=(const StoredMesh&) = delete;
    ~StoredMesh();

    /// After a change to the vertices.
    void revise();

    RenderMesh shown;
    std::string node;
    Geometry geometry;
    std::vector<VertexDamage> damage;

private:
    MeshStore& store_;
};

using MeshHandle = std::unique_ptr<StoredMesh>;

/// Which version of a named material.
struct MaterialVariant {
    bool interior = false;
    /// White, to take its entity's colour.
    bool painted = false;
    bool double_sided = false;
    /// sRGB, in place of the name's own.
    std::optional<std::array<std::uint8_t, 3>> colour;

    auto operator<=>(const MaterialVariant&) const = default;
};

/// One scene's meshes, materials and images, by id. It must outlive its meshes.
class MeshStore {
public:
    explicit MeshStore(ResourceIds& last_ids);
    MeshStore(const MeshStore&) = delete;
    MeshStore& operator=(const MeshStore&) = delete;
    ~MeshStore();
    MeshHandle add_mesh(Geometry geometry, std::uint32_t material, const std::string& node = {});
    /// One that takes colour is tinted by its entity's.
    std::uint32_t add_material(const RenderMaterial& material, bool takes_colour);
    std::uint32_t add_image(const protocol::Digest& digest, const std::string& media_type, protocol::Bytes bytes);
    /// 0 if it has not been added.
    std::uint32_t image_named(const protocol::Digest& digest) const;
    /// For a surface's name, or a part of a car. A name that it does not know is grey.
    std::uint32_t stock_material(const std::string& name, const MaterialVariant& variant = {});

    const RenderMesh* find_mesh(std::uint32_t id) const;
    const RenderMaterial* find_material(std::uint32_t id) const;
    const RenderImage* find_image(std::uint32_t id) const;
    /// The meshes that have been made, revised or let go.
    const ChangeLog<std::uint32_t>& log() const { return log_; }
    bool takes_colour(std::uint32_t material) const {
        return materials_[material - earlier_ids_.material - 1].takes_colour;
    }

private:
    friend StoredMesh;

    struct StoredMaterial {
        RenderMaterial shown;
        std::string name;
        bool takes_colour = false;
    };
    struct StoredImage {
        RenderImage shown;
        std::string media_type;
        protocol::Bytes bytes;
    };

    ResourceIds& last_ids_;
    /// The last of the scenes before.
    ResourceIds earlier_ids_;
    std::unordered_map<std::uint32_t, const StoredMesh*> meshes_;
    ChangeLog<std::uint32_t> log_;
    /// Deques, because `shown` points into each item.
    std::deque<StoredMaterial> materials_;
    std::deque<StoredImage> images_;
    std::map<protocol::Digest, std::uint32_t> images_by_digest_;
    std::map<std::pair<std::string, MaterialVariant>, std::uint32_t> stock_;
};

/// Linear, from an sRGB colour. With none it is white.
std::array<float, 3> tint_of(const std::optional<std::array<std::uint8_t, 3>>& colour);

}  // namespace crumple::client
