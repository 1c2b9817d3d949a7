#pragma once

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

/// Fills an empty store, whose world has its assets and records. Throws InputError for a state that cannot have arisen.
void restore_breakables(BreakableStore& store, const BreakablesState& state);

/// Throws InputError unless each group is in at most one body, and no edge holds between two bodies. It does not
/// allocate.
void check_pieces(const BreakableStore& store);
/// As System::import_records().
void import_breakable(BreakableStore& store, EntityId entity, std::span<const BodyRecord> records);

/// Throws InputError unless they are in order, of one of that many edges, and at least 1.
void check_factors(std::span<const EdgeFactor> factors, std::size_t edges);

/// Throws InputError unless the definition can be spawned.
void check_breakable(const BreakableStore& store, const BreakableDef& def);

}  // namespace crumple::sim
