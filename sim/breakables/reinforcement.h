// A ductile bond that tears under a load leaves its steel across the crack. Once its two sides are different bodies, a
// few bars tie them: stiff springs that lengthen for good under more than their yield force, and part at a set length.
// So a slab sags and hangs before it falls. Those joints are all the state that there is.
#pragma once

#include <span>

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

/// After a step: lets the bars yield and part, and ties the cracks of the instances that have split.
void follow_reinforcement(BreakableStore& store);

/// Throws InputError unless each bar among these joints ties two groups.
void check_bars(const BreakableStore& store, std::span<const Joint> joints);

}  // namespace crumple::sim
