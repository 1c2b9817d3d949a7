#pragma once

#include <array>
#include <span>

#include "sim/vehicles/wheel_solver.h"

namespace crumple::sim {

/// A vehicle's two tracks through one round of solving. Each wheel in turn is solved with its whole track's speed and
/// inertia, so the wheels of a side never disagree.
class TrackSolver {
public:
    /// The wheels have their drives. `share` is of the steering's speed, and positive turns right.
    TrackSolver(const Tracks& tracks, std::span<WheelSolver> wheels, Number share, Tuning strength,
                Impulse last_steering, Duration substep);

    void warm_start(std::span<WheelSolver> wheels, SolverView& view);
    void solve(std::span<WheelSolver> wheels, SolverView& view);
    /// What the steering gave the left track and took from the right, in the last substep.
    Impulse steering() const { return steering_; }

private:
    void steer(Impulse impulse);
    void run(std::span<WheelSolver> wheels, SolverView& view, void (WheelSolver::*step)(SolverView&));

    /// Left, then right.
    std::array<WheelSolver::Rate, 2> speeds_;
    std::array<Mass, 2> masses_;
    WheelSolver::Rate wanted_lead_;
    Impulse limit_;
    Impulse steering_;
};

}  // namespace crumple::sim
