#pragma once

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

/// A wall is often sunk into a mesh or a terrain, which has no inside. This removes the parts that have come loose
/// under one, and would fall to the end of the world.
void remove_buried_parts(BreakableStore& store);

}  // namespace crumple::sim
