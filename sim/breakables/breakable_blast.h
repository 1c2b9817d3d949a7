#pragma once

#include "sim/breakables/stress_monitor.h"

namespace crumple::sim {

/// Damages what the blast can see, then what that has uncovered, and so on. It pushes nothing.
void blast_breakables(BreakableStore& store, StressMonitor& stress, const Explode& explode);

}  // namespace crumple::sim
