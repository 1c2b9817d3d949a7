#pragma once

#include "sim/vehicles/vehicle_type.h"

namespace crumple::sim {

/// A wheel's angle, positive to the right, with the steering at `turn`, from -1 to 1.
Angle steer_angle(const VehicleType& type, std::size_t wheel, Tuning turn, Speed forward_speed);

/// Where the steering is after moving from `turn` toward `wanted` for one step.
Tuning turn_toward(const Steering& steering, Tuning turn, Tuning wanted, Duration step);

/// The share of its steering that a vehicle keeps at this speed.
Number steering_share(const Steering& steering, Speed forward_speed);

}  // namespace crumple::sim
