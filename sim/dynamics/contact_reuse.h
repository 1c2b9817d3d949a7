// Finding a pair's contacts costs about ten times what keeping them does, and they stay right for as long as its bodies
// hardly move against each other, however fast they move together. The solver keeps the separations up to date.
#pragma once

#include "sim/dynamics/body.h"
#include "sim/dynamics/pair.h"
#include "sim/dynamics/timing.h"

namespace crumple::sim {

/// The inner radius of the smaller body. One that is not dynamic counts as large.
Length finest_size(const Body& a, const Body& b);

/// For a pair whose manifolds have just been found. `clearance` is how much further apart than the contact margin its
/// bodies are known to be.
void start_reuse(Pair& pair, const Body& a, const Body& b, Length clearance, const Timing& timing);

/// For a pair whose odometers have run out. If the balls around its bodies stay apart for the tick, it needs no look at
/// their shapes, and this starts its reuse and returns true.
bool are_far_apart(Pair& pair, const Body& a, const Body& b, Length margin, const Timing& timing);

/// For a pair whose odometers have run out. If it has room for another tick, turns its manifolds with its bodies and
/// returns true.
bool extend_reuse(Pair& pair, const Body& a, const Body& b, const Timing& timing);

}  // namespace crumple::sim
