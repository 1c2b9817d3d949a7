#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "content/looks/scene_looks.h"
#include "content/models/load_model.h"
#include "content/reading/field.h"
#include "content/reading/loaded_scene.h"
#include "sim/math/aabb.h"

namespace crumple::content {

struct ShapeMeasures {
    sim::Aabb bounds;
    /// Zero for a mesh.
    sim::Volume volume;
};

/// What the readers of a scene's tables share. Entities are read in order of name and ids are given on first use, so
/// neither depends on the order of the file.
class SceneBuilder {
public:
    explicit SceneBuilder(const Document& document) : root_(document), scene_folders_(document.scene_folders) {}

    /// The whole scene, for tables that entities refer to, such as presets.
    const Field& root() const { return root_; }
    const std::vector<std::filesystem::path>& scene_folders() const { return scene_folders_; }
    /// [world] has been read before any entity is.
    sim::WorldSettings& settings() { return result_.scene.settings; }

    /// Equal assets get one id.
    sim::AssetId add_asset(sim::Asset asset);
    const sim::Asset& asset(sim::AssetId id) const { return result_.scene.assets[static_cast<std::size_t>(id)]; }
    /// Calls `bake` only the first time that it is given this key. Make the key of a word for the kind of asset and
    /// the fingerprints of every field that `bake` reads.
    sim::AssetId asset_for(const std::string& key, const std::function<sim::Asset()>& bake);

    /// While `bake` runs, looks().give() sets the look that goes with its asset.
    SceneLooks& looks() { return looks_; }

    /// Builds a shape asset, once, as the simulation will. If the simulation refuses it, `shape` takes the blame.
    const ShapeMeasures& measure(sim::AssetId id, const Field& shape);

    /// Calls `measure` only the first time that it is given this shape.
    double mesh_volume(const Field& shape, const std::function<double()>& measure);

    /// The id of the surface that `name` holds.
    sim::SurfaceId surface(const Field& name);

    /// The model at the path that `file` holds. It is loaded once, listed in the result, and lives as long as this.
    const Model& model(const Field& file, const ModelOptions& options);
    /// Keeps the part of a level that becomes the entity so named, and returns a path by which model() finds it.
    std::string add_picked_model(std::string_view entity, Model model);

    void warn(const Field& about, std::string_view cause) { result_.warnings.push_back(about.message(cause)); }
    void note(const Field& about, std::string_view text) { result_.notes.push_back(about.message(text)); }

    LoadedScene take() { return std::move(result_); }

private:
    Field root_;
    std::vector<std::filesystem::path> scene_folders_;
    LoadedScene result_;
    SceneLooks looks_;
    std::multimap<std::uint64_t, sim::AssetId> assets_by_hash_;
    std::map<std::string, sim::AssetId> assets_by_key_;
    std::map<std::pair<std::filesystem::path, ModelOptions>, Model> models_;
    std::map<std::string, Model> picked_models_;
    std::map<sim::AssetId, ShapeMeasures> measures_;
    std::map<std::string, double> mesh_volumes_;
};

}  // namespace crumple::content
