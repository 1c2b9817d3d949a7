#include "content/scene/load_scene.h"

#include "content/built_in/built_in.h"
#include "content/reading/mistakes.h"
#include "content/scene/bake_cache.h"
#include "content/scene/commands.h"
#include "content/scene/entities.h"
#include "content/scene/includes.h"
#include "content/scene/rules_table.h"
#include "content/scene/tables.h"
#include "content/scene/world_table.h"
#include "content/text/files.h"

namespace crumple::content {
namespace {

std::optional<sim::AssetId> drawn_asset_of(const sim::EntityKind& kind) {
    if (const auto* body = kind.get_if<sim::BodyDef>()) return body->shape;
    if (const auto* breakable = kind.get_if<sim::BreakableDef>()) return breakable->type;
    if (const auto* vehicle = kind.get_if<sim::VehicleDef>()) return vehicle->type;
    if (const auto* character = kind.get_if<sim::CharacterDef>()) return character->ragdoll;
    return std::nullopt;
}

/// Gives each its id.
void add_entities(std::vector<PrefabEntity> entities, SceneLooks& looks, sim::Scene& scene) {
    scene.entities.reserve(entities.size());
    for (PrefabEntity& entity : entities) {
        const auto id = static_cast<sim::EntityId>(scene.entities.size());
        if (entity.is_seat && !entity.colour && !entity.look) entity.colour = protocol::seat_colour(scene.seats.size());
        if (entity.is_seat) scene.seats.push_back(id);
        looks.bind(id, drawn_asset_of(entity.def.kind), entity.look, entity.colour);
        scene.entities.push_back(std::move(entity.def));
    }
}

LoadedScene read_scene(const Document& document) {
    SceneBuilder builder(document);
    const Field& root = builder.root();
    attempt([&] { root.allow_keys(scene_keys()); });
    attempt([&] { builder.settings() = read_world(root["world"]); });
    EntitiesAndPrefabs made = read_entities(builder);
    if (made.entities.empty()) builder.warn(root, "the scene is empty");
    LoadedScene loaded = builder.take();
    add_entities(std::move(made.entities), builder.looks(), loaded.scene);
    loaded.prefabs = std::move(made.prefabs);
    loaded.looks = builder.looks().take();
    attempt([&] { loaded.scene.commands = read_commands(root["command"], loaded.scene.entities, loaded.looks); });
    attempt([&] { loaded.rules = read_rules(root["rules"]); });
    Mistakes::stop_if_any();
    return loaded;
}

}  // namespace

LoadedScene load_scene(std::string_view name_or_path) { return load_scene(name_or_path, BakeCache::of_user()); }

LoadedScene load_scene(std::string_view name_or_path, const BakeCache& cache) {
    const std::filesystem::path file = resolve_path({}, name_or_path);
    if (!built_in_text("scenes", name_or_path)) {
        if (std::optional<LoadedScene> kept = cache.find(file)) return std::move(*kept);
    }
    const SourceRecorder recorder;
    const Document document = open_document(name_or_path, "scenes");
    LoadedScene loaded = load_scene(document);
    loaded.sources = recorder.sources(document.folder);
    cache.keep(file, recorder, loaded);
    return loaded;
}

LoadedScene load_scene(const Document& document) {
    if (document.root.find("include") == nullptr) return read_scene(document);
    const Document whole = join_includes(document);
    // Without a file, much else would seem wrong.
    Mistakes::stop_if_any();
    return read_scene(whole);
}

std::vector<std::string_view> scene_keys() {
    return Keys{"world", "rules", "command", "include", "prefab"} + prefab_keys() + preset_tables();
}

}  // namespace crumple::content
