#pragma once

#include <map>
#include <set>
#include <string>

#include "sim/core/world_core.h"
#include "sim/joints/joint_set.h"

namespace crumple::sim {

/// The joints that are entities: it makes each once its bodies exist, and keeps its record true.
class JointEntities {
public:
    JointEntities(WorldCore& core, JointSet& set);

    /// For a joint that has just been spawned.
    void make_or_wait(EntityId entity);
    /// For an entity of another kind that has just been spawned.
    void make_those_waiting_for(const std::string& name);
    void remove(EntityId entity);
    /// Makes those that waited for a part, or for a breakable's type.
    void retry_waiting();

    const JointDef& def_of(EntityId entity) const { return core_.find_entity(entity)->kind.get<JointDef>(); }
    const JointRecord& record_of(EntityId entity) const { return core_.structure().joints().at(entity); }
    /// Throws InputError unless the entity is a joint that holds.
    const Joint& whole_joint(EntityId entity) const;
    void cut(EntityId entity, Ratio at);

    /// Of those that have been made.
    const std::map<EntityId, JointId>& joints() const { return joints_; }
    /// After the world's joints have been restored.
    void restore(std::span<const JointEntityState> states);
    void check_invariants() const;

private:
    /// The joint that its gear or pulley names, if that has been made.
    const Joint* partner_for(const CouplingDef& coupling) const;
    /// Returns false if it must wait.
    bool try_to_make(EntityId entity);
    void note_change(const Joint& joint);
    void report_break(EntityId entity, const Joint& joint, const char* cause);

    WorldCore& core_;
    JointSet& set_;
    std::map<EntityId, JointId> joints_;
    std::map<JointId, EntityId> entities_;
    /// With a name that each waits for.
    std::set<std::pair<std::string, EntityId>> waiting_;
};

}  // namespace crumple::sim
