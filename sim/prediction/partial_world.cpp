#include "sim/prediction/partial_world.h"

#include <algorithm>
#include <set>
#include <utility>

#include "sim/core/world_core.h"
#include "sim/dynamics/validation.h"
#include "sim/math/assert.h"
#include "sim/world/systems.h"

namespace crumple::sim {
namespace {

// A pose from the network is rounded. On a level a kilometre wide that would show, so its exact one is kept.
bool differs_only_by_rounding(const Pose& a, const Pose& b) {
    const Quat turn = a.rotation * inverse(b.rotation);
    return largest_component(offset_between(a.position, b.position)) <= 0.001_m &&
           largest_component(Direction{turn.x, turn.y, turn.z}) <= 0.0005_ratio;
}

}  // namespace

PartialWorld::PartialWorld(const WorldSettings& settings) : world_(Scene{.settings = settings}) {
    world_.mutable_systems().breakables.ignore_stress();
}

void PartialWorld::take_assets(const std::vector<Asset>& assets, const LendShape& lend) {
    take_new_assets(world_.mutable_core(), world_.mutable_systems(), assets, lend);
}

void PartialWorld::follow(const StructureDelta& delta) {
    std::set<EntityId> solid;
    for (const BodyRecord& body : delta.bodies) solid.insert(body.entity);
    for (const EntityRecord& entity : delta.entities) {
        if (!solid.contains(entity.id) && !entity.def.kind.holds<JointDef>()) ambient_.push_back(entity);
    }
    for (const EntityId entity : delta.removed_entities) {
        std::erase_if(ambient_, [entity](const EntityRecord& waiting) { return waiting.id == entity; });
        drop(entity);
    }
}

void PartialWorld::set_flags(std::span<const SetBreakableFlags> flags) {
    flags_.clear();
    for (const SetBreakableFlags& set : flags) flags_[set.target] = set.flags;
    for (auto& [entity, records] : imported_) records.clear();
}

void PartialWorld::rewind(Tick tick, const Structure& whole, std::span<const ImportedBody> bodies) {
    WorldCore& core = world_.mutable_core();
    core.rewind_to(tick);
    succeeds([&] { core.set_gravity(whole.gravity().value_or(world_.settings().gravity)); });
    for (const EntityId joint : std::exchange(joints_, {})) drop(joint);
    for (const EntityRecord& entity : std::exchange(ambient_, {})) spawn(entity);

    std::erase_if(fresh_dents_, [&](const auto& entry) {
        return std::ranges::find(bodies, entry.first, &ImportedBody::id) == bodies.end();
    });
    std::map<EntityId, std::vector<BodyRecord>> wanted;
    for (const ImportedBody& body : bodies) {
        const auto record = whole.bodies().find(body.id);
        if (record != whole.bodies().end() && whole.entities().contains(record->second.entity)) {
            wanted[record->second.entity].push_back(body.actor ? with_fresh_dents(record->second) : record->second);
        }
    }
    std::vector<EntityId> stale;
    for (const auto& [entity, records] : imported_) {
        if (!wanted.contains(entity) || wanted.at(entity) != records) stale.push_back(entity);
    }
    for (const EntityId entity : stale) drop(entity);
    for (const auto& [entity, records] : wanted) {
        if (!imported_.contains(entity)) import_entity(whole.entities().at(entity), records);
    }
    std::erase_if(local_ids_, [&](const auto& ids) { return core.dynamics().find(ids.second) == nullptr; });

    hit_.clear();
    struck_.clear();
    damage_ = {};
    for (const ImportedBody& body : bodies) {
        if (!local_ids_.contains(body.id) || !whole.bodies().contains(body.id)) continue;
        succeeds([&] { place(body, whole.bodies().at(body.id)); });
    }
    for (const auto& [entity, joint] : whole.joints()) import_joint(joint, whole);
    // They may name bodies that have gone, which the next step could not look up.
    core.dynamics().take_sensor_changes();
}

void PartialWorld::step(std::span<const Command> commands) {
    world_.step(commands);
    note_fresh_dents();
    const auto spoil = [this](EntityId entity) {
        if (const auto found = imported_.find(entity); found != imported_.end()) found->second.clear();
    };
    for (const Event& event : world_.events()) {
        const auto* contact = std::get_if<ContactEvent>(&event.what);
        if (contact == nullptr) continue;
        // A hit wears bonds and presses metal well before a record shows it.
        spoil(contact->a);
        spoil(contact->b);
        const auto passes_it_on = [this](BodyId id) {
            const Body* body = world_.core().dynamics().find(id);
            return hit_.contains(id) && body != nullptr && !body->is_static();
        };
        if (passes_it_on(contact->body_a) || passes_it_on(contact->body_b)) {
            hit_.insert({contact->body_a, contact->body_b});
            struck_.insert({contact->a, contact->b});
        }
    }
    note_breaks();
    for (const BodyRecord& record : world_.structure_changes().bodies) spoil(record.entity);
    for (const BodyId body : world_.structure_changes().removed_bodies) spoil(world_.core().entity_of(body));
}

void PartialWorld::note_breaks() {
    for (const Event& event : world_.events()) {
        const auto* own = std::get_if<BreakableEvent>(&event.what);
        if (const auto* broken = std::get_if<BreakEvent>(own); broken != nullptr && was_struck(broken->cause.by)) {
            struck_.insert(broken->entity);
            if (broken->body != BodyId::kNone) hit_.insert(broken->body);
        } else if (const auto* death = std::get_if<DeathEvent>(own); death != nullptr && was_struck(death->cause.by)) {
            struck_.insert(death->entity);
        } else if (const auto* door = std::get_if<UnlatchEvent>(own); door != nullptr && was_struck(door->cause.by)) {
            hit_.insert(door->body);
        } else if (const auto* debris = std::get_if<DebrisEvent>(own); debris != nullptr) {
            damage_.pieces.push_back(
                {debris->entity, BodyId::kNone, debris->groups, debris->placement, tick(), was_struck(debris->entity)});
        }
    }
    for (const BodyRecord& record : world_.structure_changes().bodies) {
        if (!record.pieces || !was_struck(record.entity)) continue;
        for (const PaneRecord& pane : record.pieces->panes) {
            if (pane.open) damage_.open_panes.try_emplace({record.entity, pane.group}, pane);
        }
    }
}

ForeseenDamage PartialWorld::damage() const {
    ForeseenDamage all = damage_;
    std::map<BodyId, BodyId> whole_ids;
    for (const auto& [whole, local] : local_ids_) whole_ids[local] = whole;
    for (const auto& [id, record] : world_.structure().bodies()) {
        if (!record.pieces || record.motion != Motion::kDynamic) continue;
        const Body& body = world_.core().dynamics().body(id);
        const auto whole = whole_ids.find(id);
        all.pieces.push_back({record.entity,
                              whole != whole_ids.end() ? whole->second : BodyId::kNone,
                              record.pieces->pieces,
                              {body.pose(), body.velocity, body.angular_velocity},
                              tick(),
                              hit_.contains(id)});
    }
    return all;
}

const DentRecord* PartialWorld::dents_of(BodyId body) const {
    const auto found = fresh_dents_.find(body);
    if (found == fresh_dents_.end()) return nullptr;
    const auto& [published, foreseen] = found->second;
    if (!foreseen.empty()) return &foreseen.rbegin()->second;
    return published ? &*published : nullptr;
}

std::optional<BodyMotion> PartialWorld::motion(BodyId body) const {
    const Body* local = world_.core().dynamics().find(local_id(body));
    if (local == nullptr) return std::nullopt;
    BodyMotion motion = world_.motion(local->id);
    motion.pose = local->pose();
    return motion;
}

ActorState PartialWorld::actor_state(BodyId body) const { return actor_state_of(world_, local_id(body)); }

BodyRecord PartialWorld::with_fresh_dents(BodyRecord record) {
    auto& [published, foreseen] = fresh_dents_[record.id];
    foreseen.erase(foreseen.upper_bound(tick()), foreseen.end());
    // After a second, the whole world has had its say.
    foreseen.erase(foreseen.begin(), foreseen.lower_bound(tick() - world_.settings().tick_rate));
    if (std::exchange(published, record.dents) != record.dents) foreseen.clear();
    if (!foreseen.empty()) {
        record.dents = foreseen.rbegin()->second;
        record.dents->missing = published ? published->missing : 0;
    }
    return record;
}

void PartialWorld::note_fresh_dents() {
    const WorldCore& core = world_.core();
    for (auto& [body, fresh] : fresh_dents_) {
        if (core.dynamics().find(local_id(body)) == nullptr) continue;
        BodyRecord record = core.record_of(local_id(body));
        for (const auto& system : core.systems()) system->export_record(record);
        if (record.dents && (fresh.foreseen.empty() || fresh.foreseen.rbegin()->second != record.dents)) {
            fresh.foreseen[tick()] = std::move(*record.dents);
        }
    }
}

BodyId PartialWorld::local_id(BodyId body) const {
    const auto found = local_ids_.find(body);
    return found == local_ids_.end() ? BodyId::kNone : found->second;
}

bool PartialWorld::spawn(const EntityRecord& entity) {
    WorldCore& core = world_.mutable_core();
    return core.find_entity(entity.id) == nullptr && succeeds([&] { core.spawn_as(entity); });
}

void PartialWorld::drop(EntityId entity) {
    WorldCore& core = world_.mutable_core();
    if (core.find_entity(entity) != nullptr) core.remove_entity(entity);
    imported_.erase(entity);
}

void PartialWorld::import_entity(const EntityRecord& entity, const std::vector<BodyRecord>& records) {
    CRUMPLE_ASSERT(!records.empty() && !imported_.contains(entity.id));
    WorldCore& core = world_.mutable_core();
    EntityRecord local = as_imported(entity, records.front());
    auto* breakable = local.def.kind.get_if<BreakableDef>();
    if (breakable != nullptr && flags_.contains(entity.id)) breakable->flags = flags_.at(entity.id);
    if (!spawn(local)) return;
    imported_[entity.id] = records;
    for (const auto& system : core.systems()) succeeds([&] { system->import_records(entity.id, records); });
    for (const BodyId body : core.bodies_of(entity.id)) {
        if (core.dynamics().find(body) == nullptr) continue;
        const auto record = std::ranges::find(records, core.record_of(body).part, &BodyRecord::part);
        if (record == records.end()) {
            core.remove_body(body);
        } else {
            local_ids_[record->id] = body;
        }
    }
}

// It joins the bodies as they stand now, so its limits count from here. That matters little in a fraction of a second.
void PartialWorld::import_joint(const JointRecord& joint, const Structure& whole) {
    const auto is_here = [&](const JointEndRecord& end) {
        return end.body == BodyId::kNone ? !end.loose
                                         : local_ids_.contains(end.body) && whole.bodies().contains(end.body);
    };
    const auto is_imported = [&](const JointRecord& record) {
        return !record.cut && std::ranges::all_of(record.ends, is_here);
    };
    if (!is_imported(joint) || !whole.entities().contains(joint.entity)) return;
    EntityRecord entity = whole.entities().at(joint.entity);
    auto* def = entity.def.kind.get_if<JointDef>();
    if (def == nullptr || !is_unit(entity.def.placement.pose.rotation)) return;
    const auto is_partner = [&](const auto& entry) {
        const auto other = whole.entities().find(entry.first);
        return other != whole.entities().end() && other->second.def.name == def->coupling->joint &&
               is_imported(entry.second);
    };
    if (def->coupling && std::ranges::none_of(whole.joints(), is_partner)) def->coupling.reset();
    const auto side_of = [&](const JointEndRecord& end) -> JointSide {
        if (end.body == BodyId::kNone) return {};
        const BodyRecord& body = world_.core().record_of(local_id(end.body));
        return {world_.core().find_entity(body.entity)->name, body.part, end.point};
    };
    CRUMPLE_ASSERT(joint.entity == entity.id);
    def->to = side_of(joint.ends[0]);
    def->body = side_of(joint.ends[1]);
    if (is_tether(def->rules.kind)) def->length = joint.length.at(tick(), world_.settings().tick_rate);
    if (const Body* base = world_.core().dynamics().find(local_id(joint.ends[0].body))) {
        // Its axis has turned with the body that it is fixed to.
        const Quat as_placed = world_.core().find_entity(world_.core().entity_of(base->id))->placement.pose.rotation;
        Quat& rotation = entity.def.placement.pose.rotation;
        rotation = normalised(base->rotation * inverse(as_placed) * rotation);
    } else {
        if (!Aabb{}.inflated(to<Length>(limits::kCoordinate)).contains({joint.ends[0].point, joint.ends[0].point}))
            return;
        def->is_placed = true;
        entity.def.placement.pose.position = to<Coordinate>(joint.ends[0].point);
    }
    if (!spawn(entity)) return;
    joints_.push_back(entity.id);
    for (const JointEndRecord& end : joint.ends) {
        if (end.body != BodyId::kNone) hit_.insert(local_id(end.body));
    }
}

void PartialWorld::place(const ImportedBody& body, const BodyRecord& record) {
    WorldCore& core = world_.mutable_core();
    Dynamics& dynamics = core.dynamics();
    const BodyId id = local_id(body.id);
    const Body& local = dynamics.body(id);
    const auto& [at_pivot, velocity, spin] = body.placement;
    validate(body.placement);
    require_near_origin(record.pivot);
    if (local.is_dynamic() && local.mass.mass != record.mass) {
        validate_mass(record.mass);
        dynamics.reshape(id, local.shape, BodyTraits(local.traits), local.mass.with_mass(record.mass));
    }
    const Pose pose{at_pivot.to_world(-record.pivot), at_pivot.rotation};
    const bool stays = local.asleep && velocity == Velocity{} && spin == AngularVelocity{} &&
                       differs_only_by_rounding(local.pose(), pose);
    if (!stays) {
        dynamics.set_pose(id, pose);
        dynamics.set_velocity(id, velocity, spin);
    }
    if (!body.actor) return;
    hit_.insert(id);
    struck_.insert(record.entity);
    dynamics.keep_awake(id);
    Systems& systems = world_.mutable_systems();
    if (body.actor->vehicle) systems.vehicles.import_actor(id, *body.actor->vehicle);
    if (body.actor->character) systems.characters.import_actor(id, *body.actor->character);
}

}  // namespace crumple::sim
