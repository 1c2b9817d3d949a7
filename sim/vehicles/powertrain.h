// The engine, the clutch and the gearbox: from the pedals to the torque on the drive shaft.
#pragma once

#include "sim/core/vehicle_data.h"
#include "sim/vehicles/vehicle_state.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::sim {

struct PowertrainLoad {
    /// The driven wheels' mean spin, and what it would be if they rolled without slipping.
    Frequency spin;
    Frequency rolling_spin;
    Speed forward_speed;
    /// The share of its torque that damage and traction control leave the engine.
    Tuning available = Tuning::one();
};

struct PowertrainOutput {
    /// For all driven wheels together. Positive drives forward.
    Torque torque;
    /// The engine's, as the wheels feel it.
    Inertia inertia;
    /// The brake pedal, which a throttle against the direction of travel also presses.
    Tuning brake;
};

/// At full throttle. The curve's ends hold beyond it.
Torque torque_at(const Engine& engine, Tuning rpm);

/// Advances the state by `step`. The controls are within their ranges.
PowertrainOutput run_powertrain(const VehicleType& type, PowertrainState& state, const Controls& controls,
                                const PowertrainLoad& load, Duration step);

}  // namespace crumple::sim
