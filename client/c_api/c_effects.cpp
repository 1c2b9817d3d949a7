#include "crumple/c_effects.h"

#include <cstddef>
#include <memory>

#include "client/c_api/bridge.h"
#include "crumple/effects.h"

static_assert(sizeof(crumple_effect_vertex) == sizeof(crumple::EffectVertex) &&
              offsetof(crumple_effect_vertex, colour) == offsetof(crumple::EffectVertex, colour));
static_assert(CRUMPLE_EFFECT_DEBRIS == static_cast<int>(crumple::EffectMaterial::kDebris));

// NOLINTNEXTLINE(readability-identifier-naming): C names it.
struct crumple_effects {
    crumple::Effects effects;
    crumple::EffectsFrame frame;
};

namespace {

crumple::EffectsFrame frame_taken_by(const crumple_effects* effects) {
    return effects == nullptr ? crumple::EffectsFrame{} : effects->frame;
}

}  // namespace

using namespace crumple::client::bridge;

crumple_effects* crumple_effects_create(const crumple_view* view) {
    if (view == nullptr) return nullptr;
    return guarded<crumple_effects*>(nullptr, [&] { return new crumple_effects{view_of(view)->effects()}; });
}

void crumple_effects_destroy(crumple_effects* effects) { delete effects; }

int32_t crumple_effects_latest(crumple_effects* effects, crumple_effects_frame* out, size_t size) {
    if (effects == nullptr) return 0;
    effects->frame = effects->effects.latest();
    const auto fill = [](const crumple::EffectsFrame& frame, crumple_effects_frame& into) {
        into.number = frame.number;
        into.tick = frame.tick;
        into.vertices = reinterpret_cast<const crumple_effect_vertex*>(frame.vertices.data());
        into.indices = frame.indices.data();
        into.vertex_count = static_cast<uint32_t>(frame.vertices.size());
        into.index_count = static_cast<uint32_t>(frame.indices.size());
    };
    return copy_one(&effects->frame, fill, out, size);
}

size_t crumple_effects_meshes(const crumple_effects* effects, crumple_effect_mesh* out, size_t capacity,
                              size_t item_size) {
    const auto fill = [](const crumple::EffectMesh& mesh, crumple_effect_mesh& into) {
        into.material = static_cast<int32_t>(mesh.material);
        into.entity = mesh.entity;
        put(into.origin, mesh.origin);
        into.first_vertex = mesh.first_vertex;
        into.vertex_count = mesh.vertex_count;
        into.first_index = mesh.first_index;
        into.index_count = mesh.index_count;
    };
    return copy_out(frame_taken_by(effects).meshes, fill, out, capacity, item_size);
}

size_t crumple_effects_dust(const crumple_effects* effects, crumple_dust_puff* out, size_t capacity, size_t item_size) {
    const auto fill = [](const crumple::DustPuff& puff, crumple_dust_puff& into) {
        put(into.position, puff.position);
        into.radius = puff.radius;
        into.age = puff.age;
        put(into.colour, puff.colour);
    };
    return copy_out(frame_taken_by(effects).dust, fill, out, capacity, item_size);
}

size_t crumple_effects_cracked_panes(const crumple_effects* effects, crumple_cracked_pane* out, size_t capacity,
                                     size_t item_size) {
    const auto fill = [](const crumple::CrackedPane& pane, crumple_cracked_pane& into) {
        into = {pane.entity, pane.body, pane.group};
    };
    return copy_out(frame_taken_by(effects).cracked_panes, fill, out, capacity, item_size);
}

void crumple_effects_set_viewpoint(crumple_effects* effects, const crumple_viewpoint* viewpoint, size_t size) {
    if (effects == nullptr) return;
    const crumple_viewpoint given = copy_in(viewpoint, size);
    crumple::Viewpoint wanted{std::to_array(given.position), std::to_array(given.forward)};
    if (given.field_of_view != 0) wanted.field_of_view = given.field_of_view;
    effects->effects.set_viewpoint(viewpoint == nullptr ? std::nullopt : std::optional(wanted));
}

int32_t crumple_effects_set_settings(crumple_effects* effects, const crumple_effects_settings* settings, size_t size) {
    if (effects == nullptr) return 0;
    const crumple_effects_settings given = copy_in(settings, size);
    crumple::EffectsSettings wanted;
    if (given.detail != 0) wanted.detail = given.detail;
    if (given.breaks_per_frame != 0) wanted.breaks_per_frame = given.breaks_per_frame;
    if (given.broken_panes != 0) wanted.broken_panes = given.broken_panes;
    return guarded(0, [&] {
        effects->effects.set_settings(wanted);
        return 1;
    });
}
