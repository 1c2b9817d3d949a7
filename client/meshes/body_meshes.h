#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "client/meshes/draw_list.h"
#include "client/meshes/mesh_set.h"
#include "client/meshes/own_meshes.h"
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
    void begin_frame() { rough_allowance_ = kRoughPiecesInFrame; }

private:
    /// A piece takes about a third of a millisecond, so a collapse is made rough over many frames.
    static constexpr std::size_t kRoughPiecesInFrame = 6;

    void redraw_flat_pieces();
    void redraw(sim::BodyId id);
    MeshSet& mesh_set_of(const SceneBody& body);
    void add_piece_meshes(const SceneBody& body, const LookPart& part, MeshSet& set,
                          std::vector<const StoredMesh*>& meshes);

    ShownScene& scene_;
    MeshStore& store_;
    DrawList& list_;
    SceneChanges changes_;
    TerrainMeshes terrain_{scene_, store_, list_, TerrainMeshes::Style::kSurfaces};
    /// By the archetype, the look, and the surface and paint of what the look lacks.
    std::map<std::tuple<const Archetype*, std::optional<protocol::Digest>, sim::SurfaceId, bool>, MeshSet> mesh_sets_;
    std::map<sim::BodyId, OwnMeshes> own_;
    std::size_t rough_allowance_ = 0;
    /// The bodies with a piece that waits for its rough faces.
    std::set<sim::BodyId> still_flat_;
};

/// One mesh of one part of a body, not yet placed.
Drawable drawable_of(const SceneBody& body, const LookPart& part, const StoredMesh& mesh);

}  // namespace crumple::client
