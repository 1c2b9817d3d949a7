#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "client/meshes/draw_list.h"
#include "client/meshes/mesh_set.h"
#include "client/meshes/terrain_meshes.h"
#include "client/scene/shown_scene.h"

namespace crumple::client {

/// Keeps the drawables of every body but a character's, and builds their meshes when those are first needed.
class BodyMeshes {
public:
    BodyMeshes(ShownScene& scene, MeshStore& store, DrawList& list);
    BodyMeshes(const BodyMeshes&) = delete;
    BodyMeshes& operator=(const BodyMeshes&) = delete;
    ~BodyMeshes();

    /// Brings the list up to date. Terrain has the most detail near the eye.
    void draw(const std::optional<Place>& eye);

private:
    struct DentedCopy {
        MeshHandle mesh;
        std::uint32_t dent_revision = 0;
    };
    /// By the id of the mesh that each is a copy of.
    using DentedCopies = std::map<std::uint32_t, DentedCopy>;

    void redraw(sim::BodyId id);
    MeshSet& mesh_set_of(const SceneBody& body);
    const StoredMesh& dented_copy(const SceneBody& body, const StoredMesh& rest, MeshSet& set, DentedCopy& copy);

    ShownScene& scene_;
    MeshStore& store_;
    DrawList& list_;
    SceneChanges changes_;
    TerrainMeshes terrain_{scene_, store_, list_, TerrainMeshes::Style::kSurfaces};
    /// By the archetype, the look, and the surface and paint of what the look lacks.
    std::map<std::tuple<const Archetype*, std::optional<protocol::Digest>, sim::SurfaceId, bool>, MeshSet> mesh_sets_;
    std::map<sim::BodyId, DentedCopies> dented_;
};

/// One mesh of one part of a body, not yet placed.
Drawable drawable_of(const SceneBody& body, const LookPart& part, const StoredMesh& mesh);

}  // namespace crumple::client
