#pragma once

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

/// Damages what the blast can see, then what that has uncovered, and so on. It pushes nothing.
void carry_out(BreakableStore& store, const Explode& explode);

}  // namespace crumple::sim
