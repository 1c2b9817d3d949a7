// A structure is all that stands and is bonded together, across instances. Each instance still has bodies of its own,
// so the junctions of whatever comes loose break.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

/// The instances that junctions join to one that stands, beginning with it, and nearest first. It stops at 16,384
/// groups, at what cannot break, and at what `admits` does not. A check takes all beyond those as the ground.
std::vector<Carrier> structure_around(const BreakableStore& store, const Carrier& first,
                                      const std::function<bool(EntityId)>& admits = {});

/// The groups of each instance that are joined to one of these, and that nothing holds up. They are in order.
std::map<EntityId, std::vector<GroupIndex>> floating_groups(const BreakableStore& store,
                                                            const std::set<EntityId>& entities);

/// After a step: lets go of whatever has lost its way to the ground, and then of all that stood on that.
void settle_structures(BreakableStore& store);

}  // namespace crumple::sim
