#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "client/meshes/draw_list.h"
#include "client/meshes/mesh_store.h"
#include "client/scene/scene_changes.h"

namespace crumple::client {

class ShownScene;

/// The shown water, and a mesh for the surface of each.
class WaterMeshes {
public:
    WaterMeshes(ShownScene& scene, MeshStore& store, DrawList& list);
    WaterMeshes(const WaterMeshes&) = delete;
    WaterMeshes& operator=(const WaterMeshes&) = delete;
    ~WaterMeshes();

    std::span<const WaterView> views();
    /// Brings the list up to date, and moves the waves.
    void draw();

private:
    struct Water {
        /// Its `waves` point into the list below.
        WaterView view;
        std::vector<WaterWave> waves;
        MeshHandle mesh;
    };

    /// Returns whether the entity is water, or was.
    bool follow(sim::EntityId id);

    ShownScene& scene_;
    MeshStore& store_;
    DrawList& list_;
    SceneChanges changes_;
    std::map<sim::EntityId, Water> waters_;
    std::vector<WaterView> views_;
    /// Nothing if the list is out of date.
    std::optional<double> drawn_tick_;
};

}  // namespace crumple::client
