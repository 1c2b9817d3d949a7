#pragma once

#include "sim/world/breakable_store.h"

namespace crumple::sim {

/// Nothing stops a kinematic body, so it has no contacts with what is anchored. Before a step, this breaks off the
/// pieces that such a body is about to move into.
void break_before_kinematic_bodies(BreakableStore& store);

}  // namespace crumple::sim
