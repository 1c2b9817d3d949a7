#pragma once

#include <map>
#include <span>

#include "protocol/assets/look_set.h"
#include "sim/core/command.h"
#include "sim/core/structure.h"

namespace crumple::protocol {

/// Each entity's own look and colour, so that what is spawned like it gets them.
class EntityLooks {
public:
    explicit EntityLooks(const LookSet& looks) { add(looks); }

    void add(const LookSet& looks);
    /// After a step: the bindings of what its commands have spawned.
    LookSet follow(std::span<const sim::Command> commands, const sim::StructureDelta& changes);
    /// Of an entity that has gone, and that nothing will be spawned like. Returns whether it had any.
    bool forget(sim::EntityId entity) { return bindings_.erase(entity) != 0; }

private:
    std::map<sim::EntityId, LookBinding> bindings_;
};

}  // namespace crumple::protocol
