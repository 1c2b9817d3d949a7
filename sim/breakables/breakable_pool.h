#pragma once

#include <set>
#include <span>
#include <vector>

#include "sim/breakables/breakable_state.h"
#include "sim/math/id_map.h"

namespace crumple::sim {

/// The wrecks of a world. Its hash and its queue of load checks cost only as much as what has changed.
class WreckPool {
public:
    explicit WreckPool(std::size_t capacity) : capacity_(capacity) {}

    const IdMap<EntityId, Wreck>& wrecks() const { return wrecks_; }
    /// The same entities, in order. They are far quicker to go through.
    std::span<const EntityId> entities() const { return entities_; }
    const Wreck* find(EntityId entity) const { return wrecks_.find(entity); }
    bool is_full() const { return wrecks_.size() >= capacity_; }
    /// How many must go to leave room for what the next step disturbs.
    std::size_t excess() const;

    /// A blast or a lost footing can take the pool past its capacity, until enough can be retired.
    void add(Wreck wreck);
    /// For one that is there. The reference is for use at once.
    Wreck& change(EntityId entity);
    void erase(EntityId entity);

    /// Does nothing if a check is already due.
    void schedule_load(EntityId entity, Tick due);
    /// Takes the entity that has waited longest for a check that is due by now.
    std::optional<EntityId> take_load_due(Tick now);

    /// Call before reading hash().
    void rehash();
    std::uint64_t hash() const { return hash_; }
    void check_invariants() const;

private:
    std::size_t capacity_;
    IdMap<EntityId, Wreck> wrecks_;
    std::vector<EntityId> entities_;
    std::set<std::pair<Tick, EntityId>> loads_due_;
    /// The sum over the wrecks that are not in `changed_`.
    std::uint64_t hash_ = 0;
    std::set<EntityId> changed_;
};

}  // namespace crumple::sim
