#pragma once

#include "sim/core/dent_data.h"
#include "sim/dents/lattice.h"

namespace crumple::sim {

/// It accepts any record: one that makes no sense gives a lattice without dents.
Lattice lattice_of(const DentRecord& record);

DentRecord record_dents(const Lattice& lattice, const DentProfile& profile, PartSet missing);

}  // namespace crumple::sim
