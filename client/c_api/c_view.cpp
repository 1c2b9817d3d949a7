#include <algorithm>
#include <functional>

#include "client/c_api/bridge.h"
#include "crumple/c_types.h"
#include "crumple/view.h"

namespace crumple::client::bridge {
namespace {

// Each `fill` fills in a zeroed C struct from its C++ twin.

static_assert(sizeof(crumple_vertex) == sizeof(RenderVertex) && sizeof(crumple_cloth_vertex) == sizeof(ClothVertex));
static_assert(offsetof(crumple_vertex, colour) == offsetof(RenderVertex, colour));
static_assert(sizeof(crumple_vertex_damage) == sizeof(VertexDamage));
static_assert(CRUMPLE_STRESS_SHEAR == static_cast<int>(StressLine::Mode::kShear));
static_assert(CRUMPLE_ENTITY_CHARACTER == static_cast<int>(Entity::Kind::kCharacter));
static_assert(CRUMPLE_POSTURE_PRONE == static_cast<int>(Posture::kProne));
static_assert(CRUMPLE_FOOTING_SLIDING == static_cast<int>(CharacterView::Footing::kSliding));
static_assert(CRUMPLE_HIT_LET_GO == static_cast<int>(Hit::Kind::kLetGo));
static_assert(CRUMPLE_DRAW_WATER == static_cast<int>(Drawable::Kind::kWater));
static_assert(CRUMPLE_NO_BODY == Drawable::kNoBody);
static_assert(sizeof(crumple_wave) == sizeof(WaterWave));
static_assert(CRUMPLE_PANE_OPEN == static_cast<int>(PaneState::State::kOpen));

void fill(const Entity& from, crumple_entity& to) {
    to.id = from.id;
    to.kind = static_cast<int32_t>(from.kind);
    to.name = c_text(from.name);
    if (!from.colour) return;
    put(to.colour, *from.colour);
    to.colour[3] = UINT8_MAX;
}

void fill(const Body& from, crumple_body& to) {
    to.id = from.id;
    to.entity = from.entity;
    to.part = c_text(from.part);
    put(to.position, from.position);
    put(to.rotation, from.rotation);
    put(to.pivot, from.pivot);
    put(to.velocity, from.velocity);
    put(to.angular_velocity, from.angular_velocity);
    to.is_static = from.is_static ? 1 : 0;
    to.at_rest = from.at_rest ? 1 : 0;
    to.predicted = from.predicted ? 1 : 0;
    to.has_aim = from.aim ? 1 : 0;
    if (from.aim) put(to.aim, *from.aim);
    if (!from.pieces) return;
    to.has_pieces = 1;
    to.pieces = from.pieces->data();
    to.piece_count = from.pieces->size();
}

void fill(const Hit& from, crumple_hit& to) {
    to.tick = from.tick;
    put(to.position, from.position);
    to.kind = static_cast<int32_t>(from.kind);
    to.entity = from.entity;
    to.other_entity = from.other_entity;
    to.speed = from.speed;
    to.surfaces[0] = from.surfaces[0].c_str();
    to.surfaces[1] = from.surfaces[1].c_str();
    to.effect = from.effect.c_str();
    to.part = from.part.c_str();
    to.cause = from.cause.kind.c_str();
    put(to.from, from.from);
    put(to.normal, from.normal);
    to.impulse = from.impulse;
    to.amount = from.amount;
    to.by = from.cause.by;
    to.group = from.group ? *from.group : -1;
    to.count = from.count;
    to.cosmetic = from.cosmetic ? 1 : 0;
    to.predicted = from.predicted ? 1 : 0;
}

void fill(const Flag& from, crumple_flag& to) {
    to.entity = from.entity;
    put(to.colour, from.colour);
    put(to.origin, from.origin);
    to.colour[3] = UINT8_MAX;
    to.vertices = reinterpret_cast<const crumple_cloth_vertex*>(from.vertices.data());
    to.vertex_count = from.vertices.size();
    to.indices = from.indices.data();
    to.index_count = from.indices.size();
}

void fill(const DataItem& from, crumple_data_item& to) {
    to.key = c_text(from.key);
    to.value = c_text(from.value);
    to.value_size = from.value.size();
}

void fill(const RenderMesh& from, crumple_mesh& to) {
    to.id = from.id;
    to.revision = from.revision;
    to.node = c_text(from.node);
    put(to.low, from.low);
    put(to.high, from.high);
    to.material = from.material;
    to.vertices = reinterpret_cast<const crumple_vertex*>(from.vertices.data());
    to.vertex_count = from.vertices.size();
    to.indices = from.indices.data();
    to.index_count = from.indices.size();
    to.edges = from.edges.data();
    to.edge_index_count = from.edges.size();
    if (!from.damage.empty()) to.damage = reinterpret_cast<const crumple_vertex_damage*>(from.damage.data());
}

void fill(const RenderMaterial& from, crumple_material& to) {
    to.id = from.id;
    to.image = from.image;
    to.name = c_text(from.name);
    put(to.colour, from.colour);
    to.roughness = from.roughness;
    to.transparent = from.transparent ? 1 : 0;
    to.double_sided = from.double_sided ? 1 : 0;
    to.interior = from.interior ? 1 : 0;
    to.alpha_cutoff = from.alpha_cutoff;
    to.wrap_u = static_cast<int32_t>(from.wrap_u);
    to.wrap_v = static_cast<int32_t>(from.wrap_v);
}

void fill(const RenderImage& from, crumple_image& to) {
    to.id = from.id;
    to.media_type = c_text(from.media_type);
    to.bytes = from.bytes.data();
    to.size = from.bytes.size();
}

void fill(const Drawable& from, crumple_drawable& to) { fill_drawable(from, to); }

void fill(const Seating& from, crumple_seating& to) { to = {from.vehicle, from.place}; }

void fill(const VehicleView& from, crumple_vehicle& to) {
    to.entity = from.entity;
    to.body = from.body;
    to.speed = from.speed;
    to.engine_rpm = from.engine_rpm;
    to.gear = from.gear;
    to.engine_is_exact = from.engine_is_exact ? 1 : 0;
    to.damage = from.damage;
    to.wheel_count = static_cast<uint32_t>(from.wheels.size());
    to.engine_stopped = from.engine_stopped ? 1 : 0;
}

void fill(const WheelView& from, crumple_wheel& to) {
    to.entity = from.entity;
    to.index = from.index;
    put(to.position, from.position);
    put(to.rotation, from.rotation);
    to.radius = from.radius;
    to.width = from.width;
    to.attached = from.attached ? 1 : 0;
    to.contact = from.contact ? 1 : 0;
    to.slip = from.slip;
    to.side_slip = from.side_slip;
    to.steer = from.steer;
    to.roll = from.roll;
    to.drop = from.drop;
    to.spin = from.spin;
    to.burst = from.burst ? 1 : 0;
}

void fill(const DentLattice& from, crumple_lattice& to) {
    to.entity = from.entity;
    to.body = from.body;
    to.revision = from.revision;
    put(to.origin, from.origin);
    put(to.cell_size, from.cell_size);
    put(to.cells, from.cells);
    to.offsets = reinterpret_cast<const float*>(from.offsets.data());
    to.node_count = from.offsets.size();
    to.seed = from.seed;
}

void fill(const ZoneState& from, crumple_zone& to) {
    to.entity = from.entity;
    to.body = from.body;
    to.name = c_text(from.name);
    put(to.low, from.low);
    put(to.high, from.high);
    to.depth = from.depth;
    to.level = from.level;
    to.levels = from.levels;
}

void fill(const PaneState& from, crumple_pane& to) {
    to.entity = from.entity;
    to.body = from.body;
    to.kind = static_cast<int32_t>(from.kind);
    to.index = from.index;
    to.name = c_text(from.name);
    put(to.low, from.low);
    put(to.high, from.high);
    to.state = static_cast<int32_t>(from.state);
    to.hits = reinterpret_cast<const float*>(from.hits.data());
    to.hit_count = from.hits.size();
}

void fill(const BondLine& from, crumple_bond& to) {
    to.entity = from.entity;
    to.body = from.body;
    put(to.groups, from.groups);
    to.area = from.area;
    put(to.from, from.ends[0]);
    put(to.to, from.ends[1]);
}

void fill(const StressLine& from, crumple_stress& to) {
    put(to.entities, from.entities);
    put(to.groups, from.groups);
    put(to.from, from.ends[0]);
    put(to.to, from.ends[1]);
    to.load = from.load;
    to.mode = static_cast<int32_t>(from.mode);
}

void fill(const WaterView& from, crumple_water& to) {
    to.entity = from.entity;
    put(to.colour, from.colour);
    to.colour[3] = UINT8_MAX;
    put(to.position, from.position);
    put(to.rotation, from.rotation);
    put(to.size, from.size);
    put(to.current, from.current);
    to.waves = reinterpret_cast<const crumple_wave*>(from.waves.data());
    to.wave_count = from.waves.size();
}

void fill(const CharacterView& from, crumple_character& to) {
    to.entity = from.entity;
    to.body = from.body;
    to.speed = from.speed;
    to.posture = static_cast<int32_t>(from.posture);
    to.footing = static_cast<int32_t>(from.footing);
    to.in_vehicle = from.vehicle ? 1 : 0;
    to.vehicle = from.vehicle.value_or(0);
    to.down = from.down ? 1 : 0;
    to.ragdoll_blend = from.ragdoll_blend;
    to.bone_count = static_cast<uint32_t>(from.bones.size());
    to.aims = from.aim ? 1 : 0;
    put(to.aim, from.aim.value_or(std::array<float, 2>{}));
    to.place = from.place;
    to.has_load = from.load ? 1 : 0;
    to.load = from.load.value_or(0);
    to.mantling = from.mantling ? 1 : 0;
}

void fill(const BonePose& from, crumple_bone& to) {
    to.name = c_text(from.name);
    put(to.position, from.position);
    put(to.rotation, from.rotation);
    put(to.rest, from.rest);
    to.parent = from.parent;
}

constexpr auto kFill = [](const auto& from, auto& to) { fill(from, to); };

template <class List, class Struct>
std::size_t read_list(const crumple_view* view, List list, Struct* out, std::size_t capacity, std::size_t item_size) {
    if (view == nullptr) return 0;
    return guarded(std::size_t{0},
                   [&] { return copy_out(std::invoke(list, *view_of(view)), kFill, out, capacity, item_size); });
}

template <class Find, class Struct>
std::int32_t read_one(const crumple_view* view, Find find, std::uint32_t id, Struct* out, std::size_t size) {
    return view == nullptr ? 0 : copy_one(std::invoke(find, *view_of(view), id), kFill, out, size);
}

/// The items of every owner in a list, one after another.
template <class Owner, class Item, class Struct>
std::size_t read_joined(const crumple_view* view, std::span<const Owner> (View::*owners)() const,
                        std::span<const Item> Owner::* items, Struct* out, std::size_t capacity,
                        std::size_t item_size) {
    if (view == nullptr) return 0;
    return guarded(std::size_t{0}, [&] {
        std::size_t count = 0;
        for (const Owner& owner : std::invoke(owners, *view_of(view)))
            count += copy_out(owner.*items, kFill, out, capacity, item_size, count);
        return count;
    });
}

}  // namespace

void fill_drawable(const Drawable& from, crumple_drawable& to) {
    to.mesh = from.mesh;
    to.material = from.material;
    to.entity = from.entity;
    to.body = from.body;
    to.kind = static_cast<int32_t>(from.kind);
    to.index = from.index;
    to.name = c_text(from.name);
    put(to.position, from.position);
    put(to.rotation, from.rotation);
    put(to.tint, from.tint);
    to.damaged = from.damaged ? 1 : 0;
}

extern "C" {

double crumple_view_tick(const crumple_view* view) { return view == nullptr ? 0 : view_of(view)->tick(); }
int32_t crumple_view_tick_rate(const crumple_view* view) { return view == nullptr ? 0 : view_of(view)->tick_rate(); }

size_t crumple_view_entities(const crumple_view* view, crumple_entity* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::entities, out, capacity, item_size);
}

size_t crumple_view_bodies(const crumple_view* view, crumple_body* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::bodies, out, capacity, item_size);
}

size_t crumple_view_hits(const crumple_view* view, crumple_hit* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::hits, out, capacity, item_size);
}

size_t crumple_view_flags(const crumple_view* view, crumple_flag* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::flags, out, capacity, item_size);
}

size_t crumple_view_data(const crumple_view* view, crumple_data_item* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::all_data, out, capacity, item_size);
}

size_t crumple_view_drawables(const crumple_view* view, crumple_drawable* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::drawables, out, capacity, item_size);
}

size_t crumple_view_colliders(const crumple_view* view, crumple_drawable* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::colliders, out, capacity, item_size);
}

size_t crumple_view_vehicles(const crumple_view* view, crumple_vehicle* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::vehicles, out, capacity, item_size);
}

size_t crumple_view_wheels(const crumple_view* view, crumple_wheel* out, size_t capacity, size_t item_size) {
    return read_joined(view, &View::vehicles, &VehicleView::wheels, out, capacity, item_size);
}

size_t crumple_view_lattices(const crumple_view* view, crumple_lattice* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::lattices, out, capacity, item_size);
}

size_t crumple_view_zones(const crumple_view* view, crumple_zone* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::zones, out, capacity, item_size);
}

size_t crumple_view_panes(const crumple_view* view, crumple_pane* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::panes, out, capacity, item_size);
}

size_t crumple_view_lamps(const crumple_view* view, crumple_pane* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::lamps, out, capacity, item_size);
}

size_t crumple_view_bonds(const crumple_view* view, crumple_bond* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::bonds, out, capacity, item_size);
}

size_t crumple_view_stresses(const crumple_view* view, crumple_stress* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::stresses, out, capacity, item_size);
}

size_t crumple_view_waters(const crumple_view* view, crumple_water* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::waters, out, capacity, item_size);
}

size_t crumple_view_characters(const crumple_view* view, crumple_character* out, size_t capacity, size_t item_size) {
    return read_list(view, &View::characters, out, capacity, item_size);
}

size_t crumple_view_bones(const crumple_view* view, crumple_bone* out, size_t capacity, size_t item_size) {
    return read_joined(view, &View::characters, &CharacterView::bones, out, capacity, item_size);
}

int32_t crumple_view_find_entity(const crumple_view* view, uint32_t id, crumple_entity* out, size_t size) {
    return read_one(view, &View::find_entity, id, out, size);
}

int32_t crumple_view_find_body(const crumple_view* view, uint32_t id, crumple_body* out, size_t size) {
    return read_one(view, &View::find_body, id, out, size);
}

int32_t crumple_view_find_mesh(const crumple_view* view, uint32_t id, crumple_mesh* out, size_t size) {
    return read_one(view, &View::find_mesh, id, out, size);
}

int32_t crumple_view_find_material(const crumple_view* view, uint32_t id, crumple_material* out, size_t size) {
    return read_one(view, &View::find_material, id, out, size);
}

int32_t crumple_view_find_image(const crumple_view* view, uint32_t id, crumple_image* out, size_t size) {
    return read_one(view, &View::find_image, id, out, size);
}

int32_t crumple_view_find_entity_named(const crumple_view* view, const char* name, crumple_entity* out, size_t size) {
    return view == nullptr || name == nullptr ? 0 : copy_one(view_of(view)->find_entity_named(name), kFill, out, size);
}

int32_t crumple_view_main_body_of(const crumple_view* view, uint32_t entity, crumple_body* out, size_t size) {
    return read_one(view, &View::main_body_of, entity, out, size);
}

int32_t crumple_view_seating_of(const crumple_view* view, uint32_t entity, crumple_seating* out, size_t size) {
    const std::optional<Seating> seating = view != nullptr ? view_of(view)->seating_of(entity) : std::nullopt;
    return copy_one(seating ? &*seating : nullptr, kFill, out, size);
}

int32_t crumple_view_find_data(const crumple_view* view, const char* key, crumple_data_item* out, size_t size) {
    if (view == nullptr || key == nullptr) return 0;
    return guarded(0, [&] {
        const std::span<const DataItem> items = view_of(view)->all_data();
        const auto found = std::ranges::lower_bound(items, std::string_view(key), {}, &DataItem::key);
        return copy_one(found != items.end() && found->key == key ? &*found : nullptr, kFill, out, size);
    });
}

}  // extern "C"

}  // namespace crumple::client::bridge
