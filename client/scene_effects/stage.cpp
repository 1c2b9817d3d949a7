#include "client/scene_effects/stage.h"

#include <algorithm>
#include <numeric>

#include "sim/dents/dent_record.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::client {
namespace {

DentField dent_field_of(const sim::DentRecord& record) {
    const sim::Lattice lattice = lattice_of(record);
    if (!lattice.is_dented()) return {};
    const sim::LatticeGrid& grid = lattice.grid;
    DentField field{float4_of(grid.origin),
                    highest(float4_of(grid.cell_size), splat(1e-6F)),
                    {grid.cells[0], grid.cells[1], grid.cells[2]}};
    for (const sim::Offset& offset : lattice.offsets) {
        field.offsets.push_back(float4_of(offset));
        field.depth = std::max(field.depth, length(field.offsets.back()));
    }
    return field;
}

/// A box for one that is on its feet, and nothing for one that is down or seated, or for a limb.
Box bounds_of_character(const sim::CharacterType& type, const sim::BodyRecord& record) {
    if (!record.character || record.character->down || record.character->vehicle != sim::EntityId::kNone) return {};
    const float radius = float_of(type.radius);
    const float height = float_of(record.character->posture == sim::Posture::kStand ? type.height : type.crouch_height);
    return {Float4{-radius, 0, -radius, 0}, Float4{radius, height, radius, 0}};
}

}  // namespace

void Stage::clear() {
    bodies_.clear();
    places_.clear();
    bodies_by_entity_.clear();
}

const sim::EntityDef* Stage::def_of(sim::EntityId entity) const {
    const auto found = structure_.entities().find(entity);
    return found == structure_.entities().end() ? nullptr : &found->second.def;
}

const sim::DentProfile* Stage::dent_profile_of(const sim::EntityDef& def) const {
    if (const auto* body = def.kind.get_if<sim::BodyDef>()) return body->dents ? &*body->dents : nullptr;
    const auto* vehicle = def.kind.get_if<sim::VehicleDef>();
    const auto* type = vehicle != nullptr ? assets_.find<sim::VehicleType>(vehicle->type) : nullptr;
    return type != nullptr ? &type->dents : nullptr;
}

GroupSolids* Stage::groups_of(sim::EntityId entity) {
    const sim::EntityDef* def = def_of(entity);
    const auto* breakable = def != nullptr ? def->kind.get_if<sim::BreakableDef>() : nullptr;
    if (breakable == nullptr) return nullptr;
    if (breakable->awaits.empty()) return assets_.groups(breakable->type);
    return bodies_of(entity).empty() ? nullptr : find(bodies_of(entity).front())->groups;
}

const sim::Shape* Stage::shape_of(const sim::EntityDef& def) {
    if (const auto* body = def.kind.get_if<sim::BodyDef>()) {
        return body->traits.sensor ? nullptr : assets_.shape(body->shape);
    }
    const auto* vehicle = def.kind.get_if<sim::VehicleDef>();
    return vehicle != nullptr ? assets_.shape(vehicle->type) : nullptr;
}

const StagedBody* Stage::find(sim::BodyId id) const {
    const auto found = places_.find(id);
    return found == places_.end() ? nullptr : &bodies_[found->second];
}

std::span<const sim::BodyId> Stage::bodies_of(sim::EntityId entity) const {
    const auto found = bodies_by_entity_.find(entity);
    return found == bodies_by_entity_.end() ? std::span<const sim::BodyId>{} : found->second;
}

const StagedBody* Stage::holder_of(const Anchor& anchor) const {
    const StagedBody* main = nullptr;
    for (const sim::BodyId id : bodies_of(anchor.entity)) {
        const StagedBody* body = find(id);
        if (anchor.group) {
            if (body->carries(*anchor.group)) return body;
            continue;
        }
        const std::string& part = structure_.bodies().at(id).part;
        if (part == anchor.part) return body;
        if (part.empty()) main = body;
    }
    return main;
}

std::array<sim::EntityId, 2> Stage::restage(sim::BodyId id) {
    std::array entities = {sim::EntityId::kNone, sim::EntityId::kNone};
    std::optional<Frame> last_frame;
    if (const auto old = places_.extract(id)) {
        StagedBody& body = bodies_[old.mapped()];
        entities[0] = body.entity;
        last_frame = body.frame;
        std::erase(bodies_by_entity_[body.entity], id);
        if (bodies_by_entity_[body.entity].empty()) bodies_by_entity_.erase(body.entity);
        std::swap(body, bodies_.back());
        if (body.id != id) places_[body.id] = old.mapped();
        bodies_.pop_back();
    }
    const auto record = structure_.bodies().find(id);
    if (record == structure_.bodies().end()) return entities;

    entities[1] = record->second.entity;
    places_[id] = bodies_.size();
    bodies_by_entity_[entities[1]].push_back(id);
    StagedBody& body = bodies_.emplace_back();
    describe(body, record->second);
    // It keeps its last pose until it moves, so that its velocity is right.
    if (last_frame) {
        body.frame = *last_frame;
    } else {
        place(body, 0);
    }
    return entities;
}

void Stage::describe(StagedBody& body, const sim::BodyRecord& record) {
    body.id = record.id;
    body.entity = record.entity;
    body.is_static = record.motion == sim::Motion::kStatic;
    if (record.dents) body.dents = dent_field_of(*record.dents);
    const sim::EntityDef* def = def_of(record.entity);
    if (def == nullptr) return;

    if (const auto* breakable = def->kind.get_if<sim::BreakableDef>()) {
        const std::optional<sim::AssetId> given = record.pieces ? record.pieces->type : std::nullopt;
        if (given || breakable->awaits.empty()) body.groups = assets_.groups(given.value_or(breakable->type));
        if (body.groups == nullptr) return;
        if (record.pieces) {
            body.pieces = record.pieces->pieces;
        } else {
            body.pieces.resize(body.groups->size());
            std::iota(body.pieces.begin(), body.pieces.end(), sim::GroupIndex{0});
        }
        for (const sim::GroupIndex group : body.pieces) body.bounds.include(body.groups->bounds_of(group));
    } else if (const auto* character = def->kind.get_if<sim::CharacterDef>()) {
        body.bounds = bounds_of_character(character->type, record);
    } else if (record.part.empty()) {
        body.shape = shape_of(*def);
        if (body.shape != nullptr) body.bounds = box_of(body.shape->bounds());
    } else if (const sim::DentProfile* profile = dent_profile_of(*def)) {
        const auto part = std::ranges::find(profile->parts, record.part, &sim::BodyPart::name);
        if (part != profile->parts.end()) body.bounds = box_of(part->box);
    }
    if (!body.bounds.empty()) body.radius = body.bounds.radius() + body.dents.depth;
}

void Stage::place(StagedBody& body, float seconds) const {
    // Anything faster has been teleported.
    constexpr float kFastest = 150;
    const Body* shown = shown_.find(static_cast<std::uint32_t>(body.id));
    if (shown == nullptr) return;
    const Frame last = body.frame;
    body.frame = Frame{shown->position, unit_rotation(shown->rotation)}.nested(-to_float4(shown->pivot), kNoRotation);
    const Float4 middle = body.bounds.empty() ? Float4{} : body.bounds.centre();
    body.centre = body.frame.to_world(middle);
    body.velocity = body.spin = Float4{};
    if (!(seconds > 0) || body.is_static) return;
    const Float4 velocity = offset_between(last.to_world(middle), body.centre) / seconds;
    if (!(length(velocity) < kFastest)) return;
    const Float4 turn = combined(body.frame.rotation, inverse(last.rotation));
    body.velocity = velocity;
    body.spin = limited(Float4{turn[0], turn[1], turn[2], 0} * ((turn[3] < 0 ? -2.0F : 2.0F) / seconds), kFastest);
}

void Stage::move(float seconds) {
    seconds_ = seconds > 0 ? std::min(seconds, kLongestFrame) : 0;
    for (StagedBody& body : bodies_) place(body, seconds);
}

const Colliders& Stage::within(const Place& origin, const Box& box) {
    colliders_.clear();
    const Place centre = moved(origin, box.centre());
    const float radius = box.radius();
    // What stands still comes first, since the ground matters more than rubble if there is no room for all.
    for (const bool is_static : {true, false}) {
        for (const StagedBody& body : bodies_) {
            if (body.is_static != is_static || body.radius < 0) continue;
            const Float4 apart = offset_between(centre, body.centre);
            if (const float reach = radius + body.radius; dot(apart, apart) < reach * reach) gather(body, origin, box);
        }
    }
    return colliders_;
}

void Stage::gather(const StagedBody& body, const Place& origin, const Box& box) {
    const Float4 position = offset_between(origin, body.frame.position);
    const Float4 rotation = body.frame.rotation;
    const Box local = Box{box.low - position, box.high - position}
                          .placed(inverse(rotation), Float4{})
                          .inflated(body.dents.depth + length(body.velocity) * seconds_);
    if (!local.overlaps(body.bounds)) return;
    const Float4 velocity = body.velocity + cross(body.spin, offset_between(body.centre, body.frame.position));
    const ColliderBody placed{position, rotation, velocity, body.spin, body.dents_if_any()};
    const auto reaches_in = [&](const sim::Aabb& bounds) {
        return !colliders_.is_full() && local.overlaps(box_of(bounds));
    };

    if (body.shape != nullptr) {
        body.shape->for_each_piece(reaches_in, [&](const sim::ConvexView& convex, auto, auto) { add(placed, convex); });
    } else if (body.groups == nullptr) {
        colliders_.add_box(placed, body.bounds);
    }
    for (const sim::GroupIndex group : body.pieces) {
        if (!local.overlaps(body.groups->bounds_of(group))) continue;
        for (const sim::SharedConvex& convex : body.groups->convexes_of(group)) {
            if (reaches_in(convex->bounds())) add(placed, convex->view());
        }
    }
}

void Stage::add(const ColliderBody& body, const sim::ConvexView& convex) {
    const auto vertex = [&](std::size_t i) { return float4_of(convex.vertices[i]); };
    if (!convex.is_hull()) {
        return colliders_.add_capsule(body, vertex(0), vertex(convex.vertices.size() - 1), float_of(convex.radius));
    }
    if (convex.vertices.size() == 3) return colliders_.add_triangle(body, {vertex(0), vertex(1), vertex(2)});
    // No hull has more faces than twice its vertices.
    std::array<Float4, 2 * sim::limits::kHullVertices> planes;
    const std::size_t count = std::min(convex.faces.size(), planes.size());
    for (std::size_t i = 0; i < count; ++i) {
        planes[i] = float4_of(convex.faces[i].normal);
        planes[i][3] = float_of(convex.faces[i].offset);
    }
    Box bounds;
    for (const sim::Offset& point : convex.vertices) bounds.include(float4_of(point));
    colliders_.add_hull(body, std::span(planes).first(count), bounds);
}

}  // namespace crumple::client
