#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>

#include "client/meshes/draw_list.h"
#include "client/meshes/mesh_store.h"
#include "client/meshes/terrain_meshes.h"
#include "client/scene/shown_scene.h"

namespace crumple::client {

/// Keeps outlined meshes of every body's collision shapes, for an overlay.
class ColliderMeshes {
public:
    ColliderMeshes(ShownScene& scene, MeshStore& store);
    ColliderMeshes(const ColliderMeshes&) = delete;
    ColliderMeshes& operator=(const ColliderMeshes&) = delete;
    ~ColliderMeshes();

    std::span<const Drawable> drawables(const std::optional<Place>& eye);

private:
    struct Dented {
        /// What the mesh was made from.
        const Archetype* archetype = nullptr;
        LookPart role;
        sim::DentRecord record;
        MeshHandle mesh;
    };

    void redraw(sim::BodyId id);
    /// Both give null if there is nothing to outline.
    const StoredMesh* undented_mesh(const Archetype& archetype, const LookPart& part);
    const StoredMesh* dented_mesh(const SceneBody& body);

    ShownScene& scene_;
    MeshStore& store_;
    SceneChanges changes_;
    DrawList list_;
    TerrainMeshes terrain_{scene_, store_, list_, TerrainMeshes::Style::kOutlines};
    std::map<std::tuple<const Archetype*, LookPart::Kind, std::uint32_t>, MeshHandle> undented_;
    std::map<sim::BodyId, Dented> dented_;
};

}  // namespace crumple::client
