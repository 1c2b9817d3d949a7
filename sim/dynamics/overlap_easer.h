#pragma once

#include <span>
#include <vector>

#include "sim/dynamics/body_manager.h"
#include "sim/dynamics/solver_bodies.h"

namespace crumple::sim {

/// Moves bodies out of deep overlaps without giving them speed. Their contacts only keep them from going deeper: a
/// solver that pushed them apart would leave a crowd with the sum of all its pushes.
class OverlapEaser {
public:
    explicit OverlapEaser(BodyManager& manager) : manager_(manager) {}

    /// After the contacts have been solved and kept. Adds to the bodies' movements.
    void ease(std::span<Pair* const> entangled, SolverBodies& bodies);

private:
    Offset& drift_of(BodyId body) { return drifts_[manager_.bodies.sweep_of(slot_of(body)).solver_index]; }
    void keep_out_of_neighbours(const Body& body, Offset& drift);

    BodyManager& manager_;
    /// By SolverIndex.
    std::vector<Offset> drifts_;
    std::vector<Pair*> eased_;
};

}  // namespace crumple::sim
