#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "protocol/assets/look_set.h"
#include "sim/world/world.h"

namespace crumple::server {

/// The entities of a session's scene, so that those which have gone can be spawned again. One that is comes back under
/// its name with a new id.
class SceneEntities {
public:
    /// Those worth keeping: the seats and, for rules to put back, all but plain static bodies.
    static std::vector<sim::EntityRecord> of(const sim::Structure& structure, std::span<const sim::EntityId> seats,
                                             bool has_rules);

    SceneEntities(std::vector<sim::EntityRecord> records, const protocol::LookSet& looks);

    /// In order of name.
    const std::map<std::string, sim::EntityRecord, std::less<>>& records() const { return records_; }
    /// Null if the scene has none of this name.
    const sim::EntityDef* find(std::string_view name) const;
    /// What gives those that a step has spawned again the looks and colours that they had.
    protocol::LookSet looks_of(const sim::StructureDelta& changes) const;

private:
    std::map<std::string, sim::EntityRecord, std::less<>> records_;
    std::map<sim::EntityId, protocol::LookBinding> bindings_;
};

}  // namespace crumple::server
