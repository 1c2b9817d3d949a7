// A world as others see it, with nothing of the solver in it. Structure changes seldom and must be copied exactly;
// motion changes every tick and may be approximated. Clients, state tracks and traces are all made from these.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/animation_data.h"
#include "sim/core/body_changes.h"
#include "sim/core/entity_def.h"

namespace crumple::sim {

struct EntityRecord {
    EntityId id = EntityId::kNone;
    /// As it was spawned.
    EntityDef def;

    CRUMPLE_FIELDS(EntityRecord, id, def)
};

struct BodyRecord {
    BodyId id = BodyId::kNone;
    EntityId entity = EntityId::kNone;
    /// Empty for an entity's main body. Any other is called "entity/part".
    std::string part;
    Motion motion = Motion::kDynamic;
    Mass mass;
    /// The point, in the frame of the entity's shapes, that BodyMotion places: the origin for a main body, and the
    /// centre of mass for any other.
    Offset pivot;
    HeapOptional<PiecesRecord> pieces;
    HeapOptional<DentRecord> dents;
    HeapOptional<CharacterRecord> character;
    /// All that ChangeBody has done to it.
    HeapOptional<BodyChanges> changes;
    HeapOptional<AnimationRecord> animation;

    CRUMPLE_FIELDS(BodyRecord, id, entity, part, motion, mass, pivot, pieces, dents, character, changes, animation)
};

struct DataRecord {
    std::string key;
    /// In a delta, an empty value removes the key.
    std::string value;

    CRUMPLE_FIELDS(DataRecord, key, value)
};

/// Records that are new or have changed, then ids that are gone. Each list is in order of id.
struct StructureDelta {
    std::vector<EntityRecord> entities;
    std::vector<BodyRecord> bodies;
    std::vector<DataRecord> data;
    std::vector<BodyId> removed_bodies;
    std::vector<EntityId> removed_entities;
    /// Records, like the first three lists. One is removed with its entity.
    std::vector<JointRecord> joints;
    /// That of the last SetGravity.
    std::optional<Vec3<Acceleration>> gravity;

    bool empty() const;

    CRUMPLE_FIELDS(StructureDelta, entities, bodies, data, removed_bodies, removed_entities, joints, gravity)
};

/// All of a world's records. The world keeps one, and a copy follows it through deltas.
class Structure {
public:
    const std::map<EntityId, EntityRecord>& entities() const { return entities_; }
    const std::map<BodyId, BodyRecord>& bodies() const { return bodies_; }
    const std::map<std::string, DataRecord>& data() const { return data_; }
    const std::map<EntityId, JointRecord>& joints() const { return joints_; }
    /// Absent while the settings' own holds.
    const std::optional<Vec3<Acceleration>>& gravity() const { return gravity_; }

    /// Equal for equal records, however they came about. It costs nothing to read.
    std::uint64_t checksum() const { return checksum_; }

    /// The same, worked out afresh.
    std::uint64_t find_checksum() const;
    /// The delta that leads here from an empty Structure.
    StructureDelta whole() const;

    /// Accepts any delta: removing what is not there does nothing.
    void apply(const StructureDelta& delta);
    /// A stored record stays where it is until it is replaced or erased.
    const EntityRecord& put(const EntityRecord& entity);
    const BodyRecord& put(const BodyRecord& body);
    void put(const DataRecord& item);
    void put(const JointRecord& joint);
    void set_gravity(const Vec3<Acceleration>& gravity);
    void erase(EntityId entity);
    void erase(BodyId body);

    /// "entity" or "entity/part".
    std::string name_of(const BodyRecord& body) const;

private:
    std::map<EntityId, EntityRecord> entities_;
    std::map<BodyId, BodyRecord> bodies_;
    std::map<std::string, DataRecord> data_;
    std::map<EntityId, JointRecord> joints_;
    std::optional<Vec3<Acceleration>> gravity_;
    std::uint64_t checksum_ = 0;
};

struct BodyMotion {
    /// Of the record's pivot.
    Pose pose;
    /// Of the centre of mass.
    Velocity velocity;
    AngularVelocity angular_velocity;
    /// Never true of a static body.
    bool asleep = false;
    /// For a chassis: front left, front right, then the next axle.
    std::vector<WheelPose> wheels;
    /// For a character that has one.
    std::optional<Aim> aim;

    CRUMPLE_FIELDS(BodyMotion, pose, velocity, angular_velocity, asleep, wheels, aim)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::EntityRecord);
CRUMPLE_DECLARE_TYPE(crumple::sim::BodyRecord);
CRUMPLE_DECLARE_TYPE(crumple::sim::DataRecord);
CRUMPLE_DECLARE_TYPE(crumple::sim::StructureDelta);
CRUMPLE_DECLARE_TYPE(crumple::sim::BodyMotion);
