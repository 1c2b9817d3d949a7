#include "client/c_api/c_structs.h"

#include "client/c_api/bridge.h"

namespace crumple::client::bridge {

static_assert(sizeof(crumple_vertex) == sizeof(RenderVertex) && sizeof(crumple_cloth_vertex) == sizeof(ClothVertex));
static_assert(offsetof(crumple_vertex, colour) == offsetof(RenderVertex, colour));
static_assert(CRUMPLE_ENTITY_CHARACTER == static_cast<int>(Entity::Kind::kCharacter));
static_assert(CRUMPLE_POSTURE_PRONE == static_cast<int>(Posture::kProne));
static_assert(CRUMPLE_FOOTING_SLIDING == static_cast<int>(CharacterView::Footing::kSliding));
static_assert(CRUMPLE_HIT_DENT == static_cast<int>(Hit::Kind::kDent));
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
}

void fill(const RenderImage& from, crumple_image& to) {
    to.id = from.id;
    to.media_type = c_text(from.media_type);
    to.bytes = from.bytes.data();
    to.size = from.bytes.size();
}

void fill(const Drawable& from, crumple_drawable& to) {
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

void fill(const VehicleView& from, crumple_vehicle& to) {
    to.entity = from.entity;
    to.body = from.body;
    to.speed = from.speed;
    to.engine_rpm = from.engine_rpm;
    to.gear = from.gear;
    to.engine_is_exact = from.engine_is_exact ? 1 : 0;
    to.damage = from.damage;
    to.wheel_count = static_cast<uint32_t>(from.wheels.size());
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
}

void fill(const BonePose& from, crumple_bone& to) {
    to.name = c_text(from.name);
    put(to.position, from.position);
    put(to.rotation, from.rotation);
    put(to.rest, from.rest);
    to.parent = from.parent;
}

}  // namespace crumple::client::bridge
