// An anchored side goes with the static body that it touches. No record of that is kept: when a static body changes or
// goes, the footings beside it are tried against what it was and against what is there now.
#pragma once

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

/// Call just before a body changes its shape or motion, or goes.
void note_lost_support(BreakableStore& store, BodyId id);

/// Breaks the footings that touched a lost support and now touch nothing static, and then those that stood on them.
void release_footings(BreakableStore& store);

}  // namespace crumple::sim
