#include "client/view/presentation.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "client/animation/scene_characters.h"
#include "client/effects/exchange.h"
#include "client/effects/scene_effects.h"
#include "client/meshes/body_lists.h"
#include "client/meshes/body_meshes.h"
#include "client/meshes/collider_meshes.h"
#include "client/meshes/stress_lines.h"
#include "client/meshes/water_meshes.h"
#include "client/scene/shown_scene.h"
#include "client/view/scene_rays.h"

namespace crumple {
namespace client {

/// Each reader but the effects works only when its list is asked for.
struct Presentation::Current {
    Current(const sim::WorldSettings& settings, std::vector<sim::Asset> assets, std::uint32_t last_dent_revision,
            ResourceIds& last_ids)
        : scene(settings, std::move(assets), last_dent_revision), store(last_ids) {}

    ShownScene scene;
    MeshStore store;
    DrawList drawables;
    BodyMeshes bodies{scene, store, drawables};
    WaterMeshes waters{scene, store, drawables};
    SceneCharacters characters{scene, store, drawables};
    ColliderMeshes colliders{scene, store};
    BodyLists lists{scene};
    StressLines stresses{scene};
    SceneRays rays{scene};
    std::optional<SceneEffects> effects;

    SceneChanges data_changes;
    std::vector<DataItem> data;
};

Presentation::Presentation(bool simulate_effects)
    : simulate_effects_(simulate_effects), exchange_(std::make_shared<EffectsExchange>()) {
    begin_scene({}, {});
}

Presentation::~Presentation() = default;

ShownScene& Presentation::begin_scene(const sim::WorldSettings& settings, std::vector<sim::Asset> assets) {
    current_ =
        std::make_unique<Current>(settings, std::move(assets), current_ ? scene().last_dent_revision() : 0, last_ids_);
    ++scene_number_;
    if (simulate_effects_) current_->effects.emplace(scene(), *exchange_);
    return scene();
}

ShownScene& Presentation::scene() const { return current_->scene; }

void Presentation::add_debris(std::span<const protocol::Debris> debris) {
    if (current_->effects) current_->effects->add_debris(debris);
}

void Presentation::show(double tick) {
    const std::optional<Viewpoint> viewpoint = exchange_->options().viewpoint;
    eye_ = viewpoint ? viewpoint->position : focus_;
    scene().set_tick(tick);
    current_->bodies.begin_frame();
    if (current_->effects) current_->effects->update();
    scene().list_cosmetic_hits();
    scene().trim_changes();
}

Presentation::Drawn Presentation::draw() {
    // It moves the bodies that are on characters' bones.
    current_->characters.views();
    current_->bodies.draw(eye_);
    current_->waters.draw();
    current_->characters.draw();
    current_->drawables.tidy();
    return {scene_number_, &current_->drawables, &current_->store};
}

}  // namespace client

double View::tick() const { return source_->scene().tick(); }
int View::tick_rate() const { return source_->scene().settings().tick_rate; }

std::span<const Entity> View::entities() const { return source_->scene().entities(); }
std::span<const Body> View::bodies() const { return source_->scene().bodies(); }
std::span<const Hit> View::hits() const { return source_->scene().hits(); }
const Entity* View::find_entity(std::uint32_t id) const { return source_->scene().find_entity(sim::EntityId{id}); }
const Body* View::find_body(std::uint32_t id) const { return source_->scene().find_body(sim::BodyId{id}); }

const Entity* View::find_entity_named(std::string_view name) const {
    const std::span<const Entity> all = entities();
    const auto found = std::ranges::find(all, name, &Entity::name);
    return found == all.end() ? nullptr : &*found;
}

const Body* View::main_body_of(std::uint32_t entity) const {
    const Body* oldest = nullptr;
    for (const sim::BodyId id : source_->scene().bodies_of(sim::EntityId{entity})) {
        const Body* body = source_->scene().find_body(id);
        if (body->part.empty() && (oldest == nullptr || body->id < oldest->id)) oldest = body;
    }
    return oldest;
}

std::optional<Seating> View::seating_of(std::uint32_t entity) const {
    const client::ShownScene& scene = source_->scene();
    for (const sim::BodyId id : scene.bodies_of(sim::EntityId{entity})) {
        const sim::HeapOptional<sim::CharacterRecord>& character = scene.find(id)->record->character;
        if (character && character->vehicle != sim::EntityId::kNone)
            return Seating{static_cast<std::uint32_t>(character->vehicle), character->place};
    }
    return std::nullopt;
}

Effects View::effects() const { return Effects(source_->exchange_); }

std::span<const Flag> View::flags() const {
    const std::optional<client::SceneEffects>& running = source_->current_->effects;
    return running ? running->flags() : std::span<const Flag>{};
}

std::string View::data(const std::string& key) const {
    const auto& items = source_->scene().structure().data();
    const auto found = items.find(key);
    return found == items.end() ? std::string{} : found->second.value;
}

std::span<const DataItem> View::all_data() const {
    client::Presentation::Current& current = *source_->current_;
    current.scene.read_changes(current.data_changes);
    if (current.data_changes.data) {
        current.data.clear();
        for (const auto& [key, record] : current.scene.structure().data()) current.data.push_back({key, record.value});
    }
    return current.data;
}

std::span<const Drawable> View::drawables() const { return source_->draw().list->sorted(); }
std::span<const Drawable> View::colliders() const { return source_->current_->colliders.drawables(source_->eye_); }
const RenderMesh* View::find_mesh(std::uint32_t id) const { return source_->current_->store.find_mesh(id); }
const RenderImage* View::find_image(std::uint32_t id) const { return source_->current_->store.find_image(id); }
const RenderMaterial* View::find_material(std::uint32_t id) const { return source_->current_->store.find_material(id); }

std::optional<RayHit> View::cast_ray(const Ray& ray) const { return source_->current_->rays.cast(ray); }

std::optional<RayHit> View::sweep_sphere(const Ray& path, double radius) const {
    return source_->current_->rays.sweep(path, radius);
}

std::span<const Overlap> View::overlap_sphere(const Sphere& sphere) const {
    return source_->current_->rays.overlap(sphere);
}

std::span<const VehicleView> View::vehicles() const { return source_->current_->lists.vehicles(); }
std::span<const CharacterView> View::characters() const { return source_->current_->characters.views(); }
std::span<const DentLattice> View::lattices() const { return source_->current_->lists.lattices(); }
std::span<const ZoneState> View::zones() const { return source_->current_->lists.zones(); }
std::span<const PaneState> View::panes() const { return source_->current_->lists.panes(); }
std::span<const PaneState> View::lamps() const { return source_->current_->lists.lamps(); }
std::span<const BondLine> View::bonds() const { return source_->current_->lists.bonds(); }
std::span<const StressLine> View::stresses() const { return source_->current_->stresses.lines(); }
std::span<const WaterView> View::waters() const { return source_->current_->waters.views(); }

}  // namespace crumple
