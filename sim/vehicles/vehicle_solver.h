#pragma once

#include <span>
#include <vector>

#include "sim/vehicles/craft_solver.h"
#include "sim/vehicles/track_solver.h"

namespace crumple::sim {

/// One vehicle through one round of solving. It works on a copy of the state.
class VehicleSolver {
public:
    /// Steers, finds the ground and runs the powertrain for the tick.
    void prepare(const VehicleBuild& build, const VehicleState& state, const Surroundings& around,
                 const SolverView& view);
    void warm_start(SolverView& view);
    void solve(SolverView& view);
    void commit(VehicleState& state) const;

    std::span<const WheelSolver> wheels() const { return wheels_; }

private:
    /// A differential's pull between the mean spins of two runs of wheels.
    struct Lock {
        std::size_t place = 0;
        std::size_t first = 0;
        std::size_t second = 0;
        /// In each run.
        int wheels = 1;
        AngularImpulse limit;
        AngularImpulse impulse;
    };

    PowertrainLoad load_on_engine(const VehicleBuild& build, const VehicleState& state, Speed forward_speed) const;
    void add_locks(const VehicleBuild& build, const VehicleState& state, Torque torque, Duration substep);
    void pull(const Lock& lock, AngularImpulse impulse);

    Tuning turn_;
    PowertrainState powertrain_;
    std::vector<WheelSolver> wheels_;
    std::vector<Lock> locks_;
    std::optional<TrackSolver> tracks_;
    CraftSolver craft_;
};

/// The push of the air and the boost in one tick, at the centre of mass. It also empties or fills the boost's tank.
Vec3<Impulse> air_and_boost(const VehicleType& type, VehicleState& state, const Body& chassis, Duration tick);

}  // namespace crumple::sim
