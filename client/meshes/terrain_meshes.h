#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "client/meshes/draw_list.h"
#include "client/meshes/mesh_store.h"
#include "client/meshes/terrain_tiles.h"
#include "client/scene/shown_scene.h"

namespace crumple::client {

/// Keeps the drawables of bodies that are height fields. Only the tiles that are being drawn have meshes.
class TerrainMeshes {
public:
    enum class Style : std::uint8_t { kSurfaces, kOutlines };

    TerrainMeshes(const ShownScene& scene, MeshStore& store, DrawList& list, Style style);
    TerrainMeshes(const TerrainMeshes&) = delete;
    TerrainMeshes& operator=(const TerrainMeshes&) = delete;
    ~TerrainMeshes();

    /// For a body that has changed or gone. Returns whether it is terrain, and so is this one's to draw.
    bool take(sim::BodyId id);
    /// Once every change has been taken. The eye is where the most detail is.
    void draw(const std::optional<Place>& eye);

private:
    struct Terrain {
        const Archetype* archetype = nullptr;
        /// For each part.
        std::vector<std::uint32_t> materials;
        std::map<TerrainTile, std::vector<MeshHandle>> tiles;
        /// What the tiles were chosen for, in cells.
        std::optional<glm::vec3> eye;
        bool is_listed = false;
    };

    std::vector<std::uint32_t> materials_of(const SceneBody& body);
    void choose(Terrain& terrain);
    void list(const SceneBody& body, const Terrain& terrain);

    const ShownScene& scene_;
    MeshStore& store_;
    DrawList& list_;
    Style style_;
    std::map<sim::BodyId, Terrain> terrains_;
};

}  // namespace crumple::client
