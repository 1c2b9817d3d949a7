// Where crushed metal goes: it folds outward, and a deep dent in a side bows the whole body.
#pragma once

#include "sim/core/dent_data.h"
#include "sim/dents/lattice.h"

namespace crumple::sim {

inline bool can_buckle(const DentProfile& profile) { return profile.buckling > Tuning{} || profile.bending > Tuning{}; }

/// The lattice that presses alone would have left, with its folds and its bow. It is sound if `pressed` is.
Lattice buckled(const Lattice& pressed, const DentProfile& profile);

/// Roughly the reverse, for one who has only a record. It is sound if `whole` is.
Lattice unbuckled(const Lattice& whole, const DentProfile& profile);

}  // namespace crumple::sim
