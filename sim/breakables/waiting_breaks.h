// Parts that the cap holds back. They stay in their body's record, and are drawn where they were, until their turn.
#pragma once

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

/// Ends the tick's count. What the tick's own hits have left of the cap goes to the parts that have waited longest.
void release_waiting_breaks(BreakableStore& store);

/// Throws InputError for a list that no world can have.
void restore_waiting_breaks(BreakableStore& store, std::span<const WaitingBreak> waiting);

}  // namespace crumple::sim
