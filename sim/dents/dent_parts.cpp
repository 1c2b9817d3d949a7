#include "sim/dents/dent_parts.h"

#include <algorithm>

#include "sim/dents/blocks.h"
#include "sim/dents/cut_out.h"
#include "sim/dents/dent_record.h"
#include "sim/dents/glass.h"
#include "sim/joints/joint_ends.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

/// A body keeps at least its mass over this, whatever its parts are said to weigh.
constexpr int kLeastMassLeft = 10;

SharedShape shape_from(const HullDef& hull) {
    SharedConvex convex = try_make_hull(hull.points);
    if (!convex || largest_component(convex->bounds().size()) < limits::kMinMovingSize) return nullptr;
    return std::make_shared<const Shape>(std::vector<ShapeChild>{{std::move(convex)}});
}

Mass whole_mass(const WorldCore& world, const Dentable& dents) {
    const HeapOptional<BodyChanges>& changes = world.record_of(dents.state.body).changes;
    return changes && changes->mass ? *changes->mass : dents.type()->mass;
}

}  // namespace

void DentParts::wear(Dentable& dents, const PartWear& wear) {
    DentState& state = dents.state;
    const PartSet torn = wear.torn & ~state.torn;
    const PartSet cracked = wear.cracked & ~state.cracked;
    state.unlatched |= wear.unlatched;
    state.torn |= torn;
    state.cracked |= cracked;
    const EntityId entity = world_.entity_of(state.body);
    for (std::size_t index = 0; index < dents.profile().parts.size(); ++index) {
        const BodyPart& part = dents.profile().parts[index];
        const PartSet bit = PartSet{1} << index;
        if (((torn | cracked) & bit) == 0) continue;
        if (!shatters(part.kind)) {
            hinges_.tear(state.body, part.name);
            continue;
        }
        const Pose pose = world_.dynamics().body(state.body).pose();
        const WorldPoint point = pose.to_world(state.lattice.deformed(part.box.centre()));
        state.released |= torn & bit;
        world_.emit((torn & bit) != 0 ? VehicleEvent{WindowEvent{entity, part.name, point}}
                                      : VehicleEvent{WindowCrackedEvent{entity, part.name, point}});
    }
    if (!dents.profile().switches.collision) release(dents, state.torn | state.unlatched);
}

bool DentParts::shoot_glass(Dentable& dents, const Offset& point, Tuning damage) {
    const PartSet struck = glass_at(dents, point) & ~dents.state.torn;
    if (struck == 0 || damage == Tuning{}) return false;
    const std::vector<BodyPart>& parts = dents.profile().parts;
    dents.state.shot_damage.resize(parts.size());
    PartWear harm;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        if ((struck >> index & 1) == 0) continue;
        const Tuning taken = dents.state.shot_damage[index] += damage;
        const bool breaks = parts[index].kind == PartKind::kLamp || taken >= parts[index].health;
        (breaks ? harm.torn : harm.cracked) |= PartSet{1} << index;
    }
    wear(dents, harm);
    publish(dents);
    return true;
}

void DentParts::release(Dentable& dents, PartSet parts) {
    const PartSet fresh = parts & ~dents.state.released;
    if (fresh == 0) return;
    dents.state.released |= fresh;
    for (std::size_t index = 0; index < dents.profile().parts.size(); ++index) {
        if ((fresh >> index & 1) != 0) release_part(dents, index);
    }
    // Clients must not draw a part both on the body and off it.
    publish(dents);
}

void DentParts::release_part(const Dentable& dents, std::size_t index) {
    CRUMPLE_ASSERT(index < dents.profile().parts.size() && (dents.state.released >> index & 1) != 0);
    const DentProfile& profile = dents.profile();
    const BodyPart& part = profile.parts[index];
    SharedConvex hull = hull_of_part(*dents.type()->shape, profile, part);
    if (!hull) return;
    const bool is_dented = profile.switches.part_collision && part.hinge.dented_collision;
    if (is_dented) hull = dented_hull(hull, dents.state.lattice);
    const std::span<const Offset> points = hull->view().vertices;
    const BodyId body = break_off(dents, part.name, {{points.begin(), points.end()}}, part.mass);
    if (body == BodyId::kNone) return;
    carry_joint_ends(joints_, dents.state.body, body, part.box);
    if ((dents.state.torn >> index & 1) != 0)
        return world_.emit(VehicleEvent{PartLostEvent{world_.entity_of(body), part.name, body}});
    PartHinge hinge = part.hinge;
    if (is_dented) hinge.position = dents.state.lattice.deformed(hinge.position);
    hinges_.hang(dents.state.body, body, hinge);
}

BodyId DentParts::break_off(const Dentable& owner, const std::string& name, HullDef hull, Mass mass,
                            const Offset& shift) {
    CRUMPLE_ASSERT(!name.empty() && mass > Mass{});
    SharedShape shape = shape_from(hull);
    if (!shape || !world_.has_room_for(1)) return BodyId::kNone;
    const BodyId owner_id = owner.state.body;
    const Body& from = world_.dynamics().body(owner_id);
    BodySpec spec{shape, from.traits, {{from.pose().to_world(shift), from.rotation}}, properties_of(*shape, mass)};
    spec.traits.motion = Motion::kDynamic;
    spec.traits.source = Source::kObject;
    spec.placement.velocity = from.velocity_at(spec.placement.pose.to_world(spec.mass.centre));
    spec.placement.angular_velocity = from.angular_velocity;
    if (from.is_dynamic()) {
        const Mass left =
            std::max({from.mass.mass - mass, whole_mass(world_, owner) / kLeastMassLeft, limits::kMinMass});
        world_.dynamics().reshape(owner_id, from.shape, BodyTraits(from.traits), from.mass.with_mass(left));
        world_.update_record(world_.record_of(owner_id));
    }
    BodyRecord record{.entity = world_.entity_of(owner_id), .part = name};
    if (shift == Offset{}) record.dents = record_dents(owner.state.lattice, owner.profile());
    const BodyId body = world_.add_body(spec, std::move(record));
    loose_.emplace(body, Loose{std::move(hull), std::move(shape)});
    return body;
}

void DentParts::take_back_joints(BodyId part, BodyId owner) {
    carry_joint_ends(joints_, part, owner, Aabb{}.inflated(limits::kJointReach));
}

void DentParts::latch(Dentable& dents, const Slam& slam) {
    const std::string name = world_.record_of(slam.part).part;
    const std::vector<BodyPart>& parts = dents.profile().parts;
    const auto found = std::ranges::find(parts, name, &BodyPart::name);
    if (found == parts.end()) return;
    const AngularSpeed needed = found->hinge.latch_speed;
    if (needed == AngularSpeed{} || slam.speed < needed || !dents.latch(found - parts.begin())) return;
    const BodyId id = dents.state.body;
    take_back_joints(slam.part, id);
    world_.remove_body(slam.part);
    if (const Body& body = world_.dynamics().body(id); body.is_dynamic()) {
        const Mass whole = std::min(body.mass.mass + found->mass, whole_mass(world_, dents));
        world_.dynamics().reshape(id, body.shape, BodyTraits(body.traits), body.mass.with_mass(whole));
    }
    publish(dents);
    world_.emit(VehicleEvent{PartLatchedEvent{world_.entity_of(id), name}});
}

void DentParts::repair(const Dentable& dents) {
    const BodyId id = dents.state.body;
    for (const BodyId other : world_.bodies_of(world_.entity_of(id))) {
        if (hinges_.hangs(other)) take_back_joints(other, id);
        if (other != id) world_.remove_body(other);
    }
    const Body& body = world_.dynamics().body(id);
    const Mass whole = whole_mass(world_, dents);
    if (body.is_dynamic() && body.mass.mass != whole) {
        world_.dynamics().reshape(id, dents.shape(), BodyTraits(body.traits), body.mass.with_mass(whole));
    } else {
        world_.dynamics().set_shape(id, dents.shape());
    }
    BodyRecord record = world_.record_of(id);
    record.dents.reset();
    world_.update_record(std::move(record));
}

void DentParts::publish(const Dentable& dents) {
    BodyRecord record = world_.record_of(dents.state.body);
    DentRecord now = record_dents(dents.state, dents.profile());
    if (record.dents == now) return;
    record.dents = std::move(now);
    world_.update_record(std::move(record));
}

void DentParts::forget(BodyId body) { loose_.erase(body); }

SharedShape DentParts::shape_of(BodyId body) const {
    const auto found = loose_.find(body);
    return found == loose_.end() ? nullptr : found->second.shape;
}

std::vector<LoosePart> DentParts::save() const {
    std::vector<LoosePart> saved;
    saved.reserve(loose_.size());
    for (const auto& [body, loose] : loose_) saved.push_back({body, loose.hull});
    return saved;
}

void DentParts::restore(const std::vector<LoosePart>& saved) {
    for (const LoosePart& part : saved) {
        const auto record = world_.structure().bodies().find(part.body);
        require(record != world_.structure().bodies().end() && !record->second.part.empty(),
                "a loose part has no record");
        require_count("a loose part's points", part.hull.points.size(), 4, limits::kHullVertices);
        for (const Offset& point : part.hull.points) require_within("a loose part's points", point, "-512", "512");
        SharedShape shape = shape_from(part.hull);
        require(shape != nullptr, "a loose part is flat");
        loose_[part.body] = {part.hull, std::move(shape)};
    }
}

void DentParts::check_invariants() const {
    for (const auto& [id, loose] : loose_) {
        const BodyRecord* record = world_.find_record(id);
        CRUMPLE_INVARIANT(record != nullptr && !record->part.empty(), "a loose part has no body of its own");
    }
}

}  // namespace crumple::sim
