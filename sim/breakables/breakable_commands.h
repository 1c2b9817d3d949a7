// Commands that act on breakables. Each throws InputError, with nothing changed, if it cannot be carried out.
#pragma once

#include "sim/breakables/stress_monitor.h"

namespace crumple::sim {

void strike_breakable(BreakableStore& store, StressMonitor& stress, const Impact& impact);
void carry_out(BreakableStore& store, const Repair& repair);
void carry_out(BreakableStore& store, const GroupOperation& operation);
void carry_out(BreakableStore& store, const SetBreakableFlags& change);
void carry_out(BreakableStore& store, const AddBreakableType& addition);

/// For a shot that has hit one of the store's bodies.
void shoot_breakable(BreakableStore& store, StressMonitor& stress, const Shot& shot, const BodyHit& hit,
                     const Direction& direction);

/// The instance that a command names.
Instance require_instance(const BreakableStore& store, EntityId entity);

}  // namespace crumple::sim
