#include "content/reading/scene_builder.h"

#include <fmt/core.h>

#include "content/built_in/built_in.h"
#include "sim/collision/mass.h"
#include "sim/math/hash.h"

namespace crumple::content {
namespace {

constexpr std::size_t kMaxSurfaces = 1024;

template <class Named>
std::set<std::string> names_in(const std::vector<Named>& things) {
    std::set<std::string> names;
    for (const Named& thing : things) {
        if (!thing.name.empty()) names.insert(thing.name);
    }
    return names;
}

}  // namespace

sim::AssetId SceneBuilder::add_asset(sim::Asset asset) {
    const std::uint64_t hash = sim::hash_of(asset);
    for (auto [entry, end] = assets_by_hash_.equal_range(hash); entry != end; ++entry) {
        if (this->asset(entry->second) == asset) return entry->second;
    }
    const auto id = static_cast<sim::AssetId>(result_.scene.assets.size());
    result_.scene.assets.push_back(std::move(asset));
    assets_by_hash_.emplace(hash, id);
    return id;
}

sim::AssetId SceneBuilder::asset_for(const std::string& key, const std::function<sim::Asset()>& bake) {
    auto known = assets_by_key_.find(key);
    looks_.begin_asset();
    if (known == assets_by_key_.end()) {
        const std::size_t mistakes = Mistakes::count();
        const sim::AssetId baked = add_asset(bake());
        // Another table with the same mistake must be read too, to be named.
        if (Mistakes::count() != mistakes) return baked;
        known = assets_by_key_.emplace(key, baked).first;
    }
    looks_.use_asset(key, known->second);
    return known->second;
}

const ShapeMeasures& SceneBuilder::measure(sim::AssetId id, const Field& shape) {
    if (const auto known = measures_.find(id); known != measures_.end()) return known->second;
    const sim::Shape built = shape.blame([&] { return sim::Shape(asset(id).content.get<sim::ShapeDef>()); });
    return measures_[id] = {built.bounds(), sim::volume_of(built)};
}

double SceneBuilder::mesh_volume(const Field& shape, const std::function<double()>& measure) {
    const auto [entry, is_new] = mesh_volumes_.try_emplace(shape.fingerprint());
    if (is_new) entry->second = measure();
    return entry->second;
}

sim::SurfaceId SceneBuilder::surface(const Field& name) {
    std::vector<std::string>& names = settings().surfaces;
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name.name()) - names.begin());
    if (index == kMaxSurfaces) name.fail(fmt::format("takes the scene past the limit of {} surfaces", kMaxSurfaces));
    if (index == names.size()) names.push_back(name.name());
    return static_cast<sim::SurfaceId>(index);
}

const Model& SceneBuilder::model(const Field& file, const ModelOptions& options) {
    if (const auto picked = picked_models_.find(file.text()); picked != picked_models_.end()) return picked->second;
    const std::optional<std::string_view> built_in = built_in_text("models", file.text());
    std::pair key(built_in ? std::filesystem::path(file.text()) : file.file(), options);
    key.second.scene_folders = scene_folders_;
    if (const auto known = models_.find(key); known != models_.end()) return known->second;
    const Model& model = models_[key] = file.blame([&] {
        return built_in ? parse_model(file.text() + ".obj", std::string(*built_in), options)
                        : load_model(key.first, key.second);
    });
    result_.models.push_back(
        {file.text(), model.triangle_count(), model.bounds().size(), names_in(model.nodes), names_in(model.materials)});
    for (const std::string& warning : model.warnings) warn(file, warning);
    return model;
}

std::string SceneBuilder::add_picked_model(std::string_view entity, Model model) {
    std::string path = fmt::format("<picked {}>", entity);
    // Entities of two prefabs may have one name.
    if (picked_models_.contains(path)) path += std::to_string(picked_models_.size());
    return picked_models_.emplace(path, std::move(model)).first->first;
}

}  // namespace crumple::content
