#pragma once

#include <unordered_map>
#include <vector>

#include "sim/core/structure.h"

namespace crumple::client {

/// Finds the body that carries a breakable's group, without a search through a structure.
class CarrierIndex {
public:
    /// Every change to the structure, from nothing.
    void follow(const sim::StructureDelta& delta);
    /// kNone if the group has gone.
    sim::BodyId find(sim::EntityId entity, sim::GroupIndex group, const sim::Structure& structure) const;

private:
    /// The last bodies that were known to be these. They may have changed or gone since.
    struct Carriers {
        sim::BodyId main = sim::BodyId::kNone;
        std::vector<sim::BodyId> by_group;
    };

    std::unordered_map<sim::EntityId, Carriers> entities_;
};

}  // namespace crumple::client
