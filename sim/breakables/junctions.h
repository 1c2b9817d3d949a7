#pragma once

#include "sim/breakables/footings.h"

namespace crumple::sim {

/// Bonds the groups of an instance that stands to those of a bondable neighbour, wherever they touch. Returns whether
/// any do. The caller then numbers both anchorages.
bool add_junctions(BreakableStore& store, const Carrier& carrier, const Abutment& neighbour);

}  // namespace crumple::sim
