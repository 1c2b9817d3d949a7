#pragma once

#include "sim/core/dent_data.h"
#include "sim/dents/dent_state.h"
#include "sim/dents/lattice.h"

namespace crumple::sim {

/// It accepts any record: one that makes no sense gives a lattice without dents.
Lattice lattice_of(const DentRecord& record);

/// Of the lattice alone.
DentRecord record_dents(const Lattice& lattice, const DentProfile& profile);
/// With all else that clients know of a main body.
DentRecord record_dents(const DentState& state, const DentProfile& profile);

}  // namespace crumple::sim
