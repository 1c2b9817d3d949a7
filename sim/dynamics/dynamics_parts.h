#pragma once

#include "sim/dynamics/contact_finder.h"
#include "sim/dynamics/dynamics.h"
#include "sim/dynamics/integration.h"
#include "sim/dynamics/islands.h"
#include "sim/dynamics/solver.h"
#include "sim/dynamics/tunnel_guard.h"

namespace crumple::sim {

/// The phases of a step, in order. Only the stage has state that outlives one.
struct Dynamics::Parts {
    Parts(const DynamicsSettings& settings, const Execution& execution)
        : stage(settings, execution), solver(stage, execution.simd) {}

    Stage stage;
    ContactFinder contact_finder{stage};
    Solver solver;
    TunnelGuard tunnel_guard{stage};
    Integrator integrator{stage};
    Islands islands{stage};
    StepReport report;
};

}  // namespace crumple::sim
