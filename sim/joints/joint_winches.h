#pragma once

#include <map>

#include "sim/joints/joint_entities.h"

namespace crumple::sim {

/// The winches that are running. A tether's record says how its length changes, and its joint follows that.
class JointWinches {
public:
    JointWinches(WorldCore& core, JointSet& set, const JointEntities& entities)
        : core_(core), set_(set), entities_(entities) {}

    void start(const Wind& wind);
    void forget(EntityId entity) { strained_ticks_.erase(entity); }
    void before_step();
    /// Stops those that have arrived, or have stalled.
    void after_step();

    std::int32_t strained_ticks(EntityId entity) const;
    std::uint64_t hash() const;
    /// After the entities have been restored.
    void restore(std::span<const JointEntityState> states);

private:
    const Joint& joint_of(EntityId entity) const { return set_[entities_.joints().at(entity)]; }
    Length length_at(EntityId entity, Tick tick) const;
    void set_length(const Joint& joint, Length now, Speed winding);
    void stop(EntityId entity, Length at);
    Length length_in_use(const Joint& joint) const;
    bool is_overloaded(EntityId entity) const;

    WorldCore& core_;
    JointSet& set_;
    const JointEntities& entities_;
    /// For each that runs.
    std::map<EntityId, std::int32_t> strained_ticks_;
};

}  // namespace crumple::sim
