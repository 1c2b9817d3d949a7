#pragma once

#include <vector>

#include "sim/dynamics/dynamics.h"
#include "sim/vehicles/foil.h"
#include "sim/vehicles/vehicle.h"
#include "sim/water/damper_row.h"
#include "sim/water/water_volume.h"

namespace crumple::sim {

/// What a vehicle moves in.
struct Surroundings {
    const Dynamics& dynamics;
    const Waters& waters;
};

/// One vehicle's foils and propellers through one round of solving.
class CraftSolver {
public:
    /// `turn` is where the steering is in this tick.
    void prepare(const VehicleType& type, const VehicleState& state, Tuning turn, const Surroundings& around,
                 const SolverView& view);
    void warm_start(SolverView& view) const;
    void solve(SolverView& view);

private:
    struct Setting;

    /// Returns its torque.
    Vec3<Torque> add_propeller(const Propeller& propeller, Tuning power, Tuning turn, const Setting& setting);
    void add_foil(const Foil& foil, const Deflections& deflections, const Setting& setting);

    SolverIndex index_ = SolverIndex::kImmobile;
    std::vector<DamperRow> rows_;
};

}  // namespace crumple::sim
