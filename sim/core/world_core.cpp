#include "sim/core/world_core.h"

#include <algorithm>

#include "crumple/error.h"
#include "sim/dynamics/dynamics_state.h"
#include "sim/dynamics/validation.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/hash.h"

namespace crumple::sim {
namespace {

void validate_gravity(const Vec3<Acceleration>& gravity) {
    for (int axis = 0; axis < 3; ++axis) {
        require_within(gravity[axis], -limits::kGravity, limits::kGravity, "gravity may be at most 1,000 m/s^2");
    }
}

WorldSettings validated(WorldSettings settings) {
    require_within(settings.tick_rate, limits::kMinTickRate, limits::kMaxTickRate,
                   "the tick rate must be from 10 to 1,000");
    validate_gravity(settings.gravity);
    validate(settings.bounds_low);
    validate(settings.bounds_high);
    if (lowest(settings.bounds_low, settings.bounds_high) != settings.bounds_low) {
        refuse_input("the world's low bounds must be below its high ones");
    }
    require_within(settings.debris_size, {}, limits::kMaxMovingSize, "the debris size must be from 0 to 64 m");
    return settings;
}

}  // namespace

WorldCore::WorldCore(WorldSettings settings, const Execution& execution)
    : settings_(validated(std::move(settings))),
      execution_(execution),
      dynamics_({settings_.gravity, settings_.tick_rate, settings_.sleep, settings_.contact_event_speed}, execution),
      random_{settings_.seed},
      fixed_hash_(hash_of(settings_)) {}

void WorldCore::connect(std::vector<System*> systems, MakerOf maker_of) {
    CRUMPLE_ASSERT(systems_.empty() && assets_.empty());
    systems_ = std::move(systems);
    maker_of_ = std::move(maker_of);
}

void WorldCore::tell_systems(const Command& command) {
    for (System* system : systems_) system->apply(command);
}

void WorldCore::set_gravity(const Vec3<Acceleration>& gravity) {
    validate_gravity(gravity);
    if (gravity == this->gravity()) return;
    structure_.set_gravity(gravity);
    changes_.gravity = gravity;
    dynamics_.set_gravity(gravity);
}

void WorldCore::emit(EventContent what) { events_.push_back({tick_, std::move(what)}); }

AssetId WorldCore::add_asset(Asset asset) {
    const auto id = static_cast<AssetId>(assets_.size());
    // It goes in first, so that systems can look it up.
    assets_.push_back(std::move(asset));
    try {
        for (const auto& system : systems_) system->add_asset(id, assets_.back());
    } catch (const InputError&) {
        assets_.pop_back();
        throw;
    }
    if (!assets_.back().content.holds<EffectsAsset>()) fixed_hash_ = hash_of(fixed_hash_, assets_.back());
    return id;
}

void WorldCore::check_entity(const EntityDef& def) const {
    if (def.name.empty() || def.name.size() > limits::kNameBytes)
        refuse_input("a name must have from 1 to 1,024 bytes");
    if (entity_named(def.name)) refuse_input("the name is in use");
    check_definition(def);
}

void WorldCore::check_definition(const EntityDef& def) const {
    validate(def.placement);
    maker_of_(def.kind).check_spawn(def);
    for (const System* system : systems_) system->check_entity(def);
}

EntityId WorldCore::spawn(const EntityDef& def) {
    check_entity(def);
    if (!has_room_for(1) || next_entity_ == static_cast<std::uint32_t>(EntityId::kNone)) {
        refuse_input("a world may have at most 1,000,000 bodies");
    }
    if (dynamics_.is_overcrowded())
        refuse_input("too many bodies overlap: at most 8,000,000 pairs may be near each other");
    const EntityRecord record{EntityId{next_entity_++}, def};
    CRUMPLE_ASSERT(find_entity(record.id) == nullptr);
    names_.insert(&structure_.put(record));
    changes_.entities.push_back(record);
    maker_of_(def.kind).spawn(record.id, def);
    for (System* system : systems_) system->entity_added(record.id, def);
    return record.id;
}

void WorldCore::remove_entity(EntityId entity) {
    CRUMPLE_ASSERT(find_entity(entity) != nullptr);
    // A system may take other bodies of the entity along with one.
    for (const BodyId body : bodies_of(entity)) {
        if (dynamics_.find(body) != nullptr) remove_body(body);
    }
    for (const auto& system : systems_) system->forget_entity(entity);
    CRUMPLE_ASSERT(main_body(entity) == BodyId::kNone);
    names_.erase(std::string_view(find_entity(entity)->name));
    structure_.erase(entity);
    changes_.removed_entities.push_back(entity);
}

const EntityDef* WorldCore::find_entity(EntityId entity) const {
    const auto found = structure_.entities().find(entity);
    return found == structure_.entities().end() ? nullptr : &found->second.def;
}

std::optional<EntityId> WorldCore::entity_named(std::string_view name) const {
    const EntityRecord* const* found = names_.find(name);
    return found == nullptr ? std::nullopt : std::optional((*found)->id);
}

std::vector<BodyId> WorldCore::bodies_of(EntityId entity) const {
    std::vector<BodyId> bodies;
    for (auto at = bodies_by_entity_.lower_bound(std::pair{entity, BodyId{}});
         at != bodies_by_entity_.end() && at->first == entity; ++at) {
        bodies.push_back(at->second);
    }
    return bodies;
}

BodyId WorldCore::main_body(EntityId entity) const {
    for (auto at = bodies_by_entity_.lower_bound(std::pair{entity, BodyId{}});
         at != bodies_by_entity_.end() && at->first == entity; ++at) {
        if (record_of(at->second).part.empty()) return at->second;
    }
    return BodyId::kNone;
}

bool WorldCore::has_room_for(std::size_t bodies) const { return dynamics_.body_count() + bodies <= limits::kBodies; }

BodyId WorldCore::add_body(const BodySpec& spec, BodyRecord record) {
    CRUMPLE_ASSERT(has_room_for(1) && find_entity(record.entity) != nullptr);
    const BodyId id = record.id = dynamics_.add_body(spec);
    bodies_by_entity_.insert({record.entity, id});
    update_record(std::move(record));
    return id;
}

void WorldCore::remove_body(BodyId body) {
    CRUMPLE_ASSERT(find_record(body) != nullptr);
    for (const auto& system : systems_) system->forget_body(body);
    const EntityId entity = record_of(body).entity;
    dynamics_.remove_body(body);
    bodies_by_entity_.erase(std::pair{entity, body});
    records_by_slot_[slot_of(body)] = nullptr;
    structure_.erase(body);
    removed_bodies_.emplace(body, entity);
}

void WorldCore::update_record(BodyRecord record) {
    const Body& body = dynamics_.body(record.id);
    CRUMPLE_ASSERT(bodies_by_entity_.find(std::pair{record.entity, record.id}) != nullptr);
    record.motion = body.traits.motion;
    if (body.is_dynamic()) record.mass = body.mass.mass;
    if (record.part.empty()) {
        record.pivot = {};
    } else if (body.is_dynamic()) {
        record.pivot = body.mass.centre;
    }
    put_record(record);
    changed_bodies_[record.id] = std::move(record);
}

void WorldCore::put_record(const BodyRecord& record) {
    if (slot_of(record.id) >= records_by_slot_.size()) {
        records_by_slot_.resize(slot_of(record.id) + 1);
        defs_by_slot_.resize(records_by_slot_.size());
    }
    defs_by_slot_[slot_of(record.id)] = find_entity(record.entity);
    records_by_slot_[slot_of(record.id)] = &structure_.put(record);
}

void WorldCore::update_record(const JointRecord& record) {
    CRUMPLE_ASSERT(find_entity(record.entity) != nullptr && find_entity(record.entity)->kind.holds<JointDef>());
    structure_.put(record);
    changed_joints_[record.entity] = record;
}

void WorldCore::set_data(const std::string& key, const std::string& value) {
    structure_.put(DataRecord{key, value});
    changed_data_[key] = value;
}

void WorldCore::begin_step() {
    forget_changes();
    ++tick_;
}

void WorldCore::end_step() {
    for (const auto& [body, entity] : removed_bodies_) {
        changes_.removed_bodies.push_back(body);
        const auto next = bodies_by_entity_.lower_bound(std::pair{entity, BodyId{}});
        const bool has_bodies = next != bodies_by_entity_.end() && next->first == entity;
        if (!has_bodies && find_entity(entity) != nullptr) remove_entity(entity);
    }
    std::ranges::sort(changes_.removed_entities);
    for (auto& [id, record] : changed_bodies_) changes_.bodies.push_back(std::move(record));
    for (auto& [key, value] : changed_data_) changes_.data.push_back({key, std::move(value)});
    for (const auto& [entity, record] : changed_joints_) changes_.joints.push_back(record);
}

void WorldCore::forget_changes() {
    events_.clear();
    changed_bodies_.clear();
    changed_data_.clear();
    changed_joints_.clear();
    removed_bodies_.clear();
    changes_ = {};
}

EntityId WorldCore::entity_of(BodyId body) const {
    const BodyRecord* record = find_record(body);
    return record != nullptr ? record->entity : removed_bodies_.at(body);
}

HashParts WorldCore::hash_parts() const {
    // A sum, so that a new system changes no hash while it has no state.
    std::uint64_t of_systems = 0;
    for (const System* system : systems_) of_systems += system->hash();
    return {fixed_hash_, next_entity_, random_, structure_.checksum(), dynamics_.hash(), of_systems};
}

void WorldCore::restore_bodies(const DynamicsState& state) {
    dynamics_.restore(state, [this](BodyId body) {
        if (!structure_.bodies().contains(body)) refuse_input("a body has no record");
        SharedShape shape;
        for (const auto& system : systems_) {
            if (SharedShape own = system->shape_of(body)) shape = std::move(own);
        }
        return shape;
    });
    if (dynamics_.body_count() != structure_.bodies().size()) refuse_input("a record has no body");
}

void WorldCore::restore_records(Tick tick, std::uint32_t next_entity, const StructureDelta& structure) {
    CRUMPLE_ASSERT(structure_.entities().empty() && dynamics_.body_count() == 0);
    constexpr Tick kLastTick = Tick{1} << 60;
    require_within(tick, {}, kLastTick, "the tick is out of range");
    tick_ = tick;
    next_entity_ = next_entity;
    for (const EntityRecord& entity : structure.entities) {
        if (entity.id >= EntityId{next_entity_} || find_entity(entity.id) != nullptr) {
            refuse_input("an entity's id is repeated or out of range");
        }
        check_entity(entity.def);
        names_.insert(&structure_.put(entity));
    }
    for (const BodyRecord& body : structure.bodies) {
        const bool is_slot_taken =
            slot_of(body.id) < records_by_slot_.size() && records_by_slot_[slot_of(body.id)] != nullptr;
        if (find_entity(body.entity) == nullptr || is_slot_taken) {
            refuse_input("a body is repeated, or belongs to no entity");
        }
        require_near_origin(body.pivot);
        if (body.changes) validate(*body.changes);
        bodies_by_entity_.insert({body.entity, body.id});
        put_record(body);
    }
    for (const DataRecord& item : structure.data) structure_.put(item);
    for (const JointRecord& joint : structure.joints) structure_.put(joint);
    if (structure.gravity) {
        set_gravity(*structure.gravity);
        structure_.set_gravity(*structure.gravity);
    }
}

void WorldCore::check_records() const {
    CRUMPLE_INVARIANT(structure_.checksum() == structure_.find_checksum(), "the structure's checksum is out of date");
    std::size_t names = 0;
    for (const EntityRecord* entity : names_) {
        CRUMPLE_INVARIANT(&entity->def == find_entity(entity->id) && entity_named(entity->def.name) == entity->id,
                          "a name does not lead to its entity");
        ++names;
    }
    CRUMPLE_INVARIANT(names == structure_.entities().size(), "an entity cannot be found by its name");
    for (const auto& [id, record] : structure_.bodies()) {
        CRUMPLE_INVARIANT(find_record(id) == &record, "a body's slot does not lead to its record");
        CRUMPLE_INVARIANT(find_entity(record.entity) != nullptr, "a body belongs to no entity");
        CRUMPLE_INVARIANT(find_entity(record.entity) == &def_of(id), "a body's slot does not lead to its entity");
    }
    for (const auto& [id, record] : structure_.joints()) {
        CRUMPLE_INVARIANT(find_entity(id) != nullptr && find_entity(id)->kind.holds<JointDef>(),
                          "a joint's record belongs to no joint");
    }
}

void WorldCore::check_invariants() const {
    dynamics_.check_invariants();
    if (checked_structure_ != structure_.checksum()) check_records();
    checked_structure_ = structure_.checksum();

    std::size_t bodies = 0;
    EntityId last_with_main = EntityId::kNone;
    for (const auto& [entity, id] : bodies_by_entity_) {
        const BodyRecord* record = find_record(id);
        const Body* body = dynamics_.find(id);
        CRUMPLE_INVARIANT(record != nullptr && body != nullptr && record->entity == entity,
                          "an entity lists a body that is not its own");
        CRUMPLE_INVARIANT(record->motion == body->traits.motion, "a body's record has the wrong motion");
        ++bodies;
        if (!record->part.empty()) continue;
        CRUMPLE_INVARIANT(entity != last_with_main, "an entity has two main bodies");
        last_with_main = entity;
    }
    CRUMPLE_INVARIANT(bodies == dynamics_.body_count() && bodies == structure_.bodies().size(),
                      "bodies and their records differ in number");
    for (const System* system : systems_) system->check_invariants();
}

}  // namespace crumple::sim
