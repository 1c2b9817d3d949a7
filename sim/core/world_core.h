#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/core/event.h"
#include "sim/core/hash_parts.h"
#include "sim/core/settings.h"
#include "sim/core/system.h"
#include "sim/dynamics/dynamics.h"
#include "sim/math/compact_set.h"
#include "sim/math/random.h"

namespace crumple::sim {

/// What all systems share: the bodies, the entities and their records, the assets and the tick's events.
/// Bodies are added and removed here, so that their records follow; any other change goes straight to dynamics().
class WorldCore {
public:
    WorldCore(WorldSettings settings, const Execution& execution);

    using MakerOf = std::function<EntityMaker&(const EntityKind&)>;
    /// Before anything else. The systems must outlast every other call.
    void connect(std::vector<System*> systems, MakerOf maker_of);
    std::span<System* const> systems() const { return systems_; }
    /// Passes a command that has been checked to every system.
    void tell_systems(const Command& command);

    const WorldSettings& settings() const { return settings_; }
    /// As it is now. The settings have what it was at first.
    Vec3<Acceleration> gravity() const { return structure_.gravity().value_or(settings_.gravity); }
    /// Throws InputError for one beyond the limit.
    void set_gravity(const Vec3<Acceleration>& gravity);
    const Execution& execution() const { return execution_; }
    Dynamics& dynamics() { return dynamics_; }
    const Dynamics& dynamics() const { return dynamics_; }
    /// During a step, the tick that it leads to.
    Tick tick() const { return tick_; }
    Random& random() { return random_; }
    const Random& random() const { return random_; }
    const Structure& structure() const { return structure_; }

    /// Throws InputError for an asset that cannot be used.
    AssetId add_asset(Asset asset);
    const std::vector<Asset>& assets() const { return assets_; }
    /// Null if there is no such asset, or it is of another kind. It lasts until the next add_asset().
    template <class Content>
    const Content* find_asset(AssetId id) const {
        const auto index = static_cast<std::size_t>(id);
        return index < assets_.size() ? assets_[index].content.get_if<Content>() : nullptr;
    }

    /// Throws InputError, with nothing changed, for a definition that cannot be used.
    EntityId spawn(const EntityDef& def);
    /// The checks of spawn(), but for those of the name and of room.
    void check_definition(const EntityDef& def) const;
    void remove_entity(EntityId entity);
    const EntityDef* find_entity(EntityId entity) const;
    std::optional<EntityId> entity_named(std::string_view name) const;
    /// In order of id.
    std::vector<BodyId> bodies_of(EntityId entity) const;
    /// Those of all entities, without a copy.
    const CompactSet<std::pair<EntityId, BodyId>>& bodies_by_entity() const { return bodies_by_entity_; }
    /// The body with no part name, or BodyId::kNone.
    BodyId main_body(EntityId entity) const;

    bool has_room_for(std::size_t bodies) const;
    /// The caller gives the record's entity, part, and what is its own. The rest follows the body, but for the mass of
    /// one that is not dynamic.
    BodyId add_body(const BodySpec& spec, BodyRecord record);
    /// An entity that is left with no body at the end of the step is removed.
    void remove_body(BodyId body);
    /// Null unless the body lives.
    const BodyRecord* find_record(BodyId body) const {
        const BodyRecord* record = slot_of(body) < records_by_slot_.size() ? records_by_slot_[slot_of(body)] : nullptr;
        return record != nullptr && record->id == body ? record : nullptr;
    }
    const BodyRecord& record_of(BodyId body) const {
        const BodyRecord* record = find_record(body);
        return record != nullptr ? *record : structure_.bodies().at(body);
    }
    /// That of a living body's entity.
    const EntityDef& def_of(BodyId body) const { return *defs_by_slot_[slot_of(body)]; }
    /// Call after Dynamics::reshape() too: it fills in the record as add_body() does.
    void update_record(BodyRecord record);
    void update_record(const JointRecord& record);
    /// An empty value removes the key.
    void set_data(const std::string& key, const std::string& value);

    void emit(EventContent what);
    const std::vector<Event>& events() const { return events_; }

    /// For World alone.
    void begin_step();
    void end_step();
    void forget_changes();
    const StructureDelta& changes() const { return changes_; }
    /// For a living body, or one removed in this step.
    EntityId entity_of(BodyId body) const;
    HashParts hash_parts() const;
    std::uint64_t hash() const { return hash_parts().hash_at(tick_); }
    /// Of the bodies, the records and every system.
    void check_invariants() const;
    std::uint32_t next_entity() const { return next_entity_; }
    /// A snapshot is restored in three steps: the records, then each system's state, then the bodies.
    /// Both throw InputError for an impossible state.
    void restore_records(Tick tick, std::uint32_t next_entity, const StructureDelta& structure);
    void restore_bodies(const DynamicsState& state);

    /// For PartialWorld alone.
    void rewind_to(Tick tick) { tick_ = tick; }
    void spawn_as(const EntityRecord& entity) {
        next_entity_ = static_cast<std::uint32_t>(entity.id);
        spawn(entity.def);
    }

private:
    struct ByName {
        static std::string_view name_of(std::string_view name) { return name; }
        static std::string_view name_of(const EntityRecord* record) { return record->def.name; }
        bool operator()(const auto& a, const auto& b) const { return name_of(a) < name_of(b); }
    };

    void check_entity(const EntityDef& def) const;
    void put_record(const BodyRecord& record);
    void check_records() const;

    WorldSettings settings_;
    Execution execution_;
    Dynamics dynamics_;
    std::vector<System*> systems_;
    MakerOf maker_of_;
    Tick tick_ = 0;
    Random random_;
    std::vector<Asset> assets_;
    /// Of the settings and assets.
    std::uint64_t fixed_hash_;

    Structure structure_;
    std::uint32_t next_entity_ = 0;
    /// The structure's checksum when check_records() last passed. Hashing every record costs far more than a quiet
    /// step.
    mutable std::uint64_t checked_structure_ = 0;
    /// These three point into the structure.
    CompactSet<const EntityRecord*, ByName> names_;
    std::vector<const BodyRecord*> records_by_slot_;
    std::vector<const EntityDef*> defs_by_slot_;
    CompactSet<std::pair<EntityId, BodyId>> bodies_by_entity_;

    std::vector<Event> events_;
    /// The last form of each record that has changed in this step.
    std::map<BodyId, BodyRecord> changed_bodies_;
    std::map<std::string, std::string> changed_data_;
    std::map<EntityId, JointRecord> changed_joints_;
    std::map<BodyId, EntityId> removed_bodies_;
    StructureDelta changes_;
};

}  // namespace crumple::sim
