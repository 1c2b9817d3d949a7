// What breakables need around each step. None of it looks at an instance that is neither disturbed nor animated.
#pragma once

#include "sim/breakables/breakable_store.h"
#include "sim/breakables/stress_monitor.h"

namespace crumple::sim {

/// Gives an animated body the velocity that brings it to its pose at the end of the step.
void drive(BreakableStore& store, BodyId id);

void hand_over_debris(BreakableStore& store);

/// Each wreck is looked at once in half a second.
void update_detail(BreakableStore& store);

/// Retires the least interesting wrecks until the pool has room.
void make_room(BreakableStore& store, StressMonitor& stress);

}  // namespace crumple::sim
