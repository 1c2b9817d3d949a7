#pragma once

#include <cstdint>
#include <vector>

#include "sim/dents/lattice.h"
#include "sim/dents/profile.h"

namespace crumple::sim {

/// What a client knows of a body's dents: enough to deform a mesh in the frame of the undented shape.
struct DentRecord {
    /// In `step`s: X of every node, then Y, then Z. Empty if no node has moved.
    std::vector<std::int8_t> offsets;
    LatticeGrid grid;
    Length step;
    /// The parts that are bodies of their own now, and the windows that have shattered.
    PartSet missing = 0;
    /// Of a vehicle: bit n is set once wheel n has come off.
    std::uint32_t lost_wheels = 0;

    /// It accepts any record: one that makes no sense gives a lattice without dents.
    Lattice lattice() const;

    CRUMPLE_FIELDS(DentRecord, offsets, grid, step, missing, lost_wheels)
};

DentRecord record_dents(const Lattice& lattice, const DentProfile& profile, PartSet missing);

}  // namespace crumple::sim
