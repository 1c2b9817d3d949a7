#include "sim/vehicles/track_solver.h"

#include "sim/math/assert.h"

namespace crumple::sim {

TrackSolver::TrackSolver(const Tracks& tracks, std::span<WheelSolver> wheels, Number share, Tuning strength,
                         Impulse last_steering, Duration substep)
    : speeds_{wheels[0].tread_speed(), wheels[1].tread_speed()},
      wanted_lead_(tracks.steering_speed * share),
      limit_(tracks.steering_force * strength * substep),
      steering_(std::clamp(last_steering, -limit_, limit_)) {
    CRUMPLE_ASSERT(wheels.size() >= 2 && wheels.size() % 2 == 0);
    for (std::size_t index = 0; index < wheels.size(); ++index) masses_[index % 2] += wheels[index].tread_mass();
    for (std::size_t index = 0; index < wheels.size(); ++index) wheels[index].set_tread_mass(masses_[index % 2]);
}

void TrackSolver::steer(Impulse impulse) {
    speeds_[0] += impulse / masses_[0];
    speeds_[1] -= impulse / masses_[1];
}

void TrackSolver::run(std::span<WheelSolver> wheels, SolverView& view, void (WheelSolver::*step)(SolverView&)) {
    for (std::size_t index = 0; index < wheels.size(); ++index) {
        wheels[index].set_tread_speed(speeds_[index % 2]);
        (wheels[index].*step)(view);
        speeds_[index % 2] = wheels[index].tread_speed();
    }
}

void TrackSolver::warm_start(std::span<WheelSolver> wheels, SolverView& view) {
    steer(steering_);
    run(wheels, view, &WheelSolver::warm_start);
}

void TrackSolver::solve(std::span<WheelSolver> wheels, SolverView& view) {
    const Mass mass = masses_[0] * masses_[1] / (masses_[0] + masses_[1]);
    const Impulse wanted = std::clamp(steering_ + mass * (wanted_lead_ - (speeds_[0] - speeds_[1])), -limit_, limit_);
    steer(wanted - steering_);
    steering_ = wanted;
    run(wheels, view, &WheelSolver::solve_tyre);
    for (std::size_t index = 0; index < wheels.size(); ++index) wheels[index].set_tread_speed(speeds_[index % 2]);
}

}  // namespace crumple::sim
