// What a vehicle that has no look moves on.
#pragma once

#include "client/drawing/mould.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::client::drawing {

Polygons car_wheel(const sim::VehicleType& type, std::uint32_t wheel, Store& store);

/// Its tracks, its propellers, and the legs of a plane's wheels.
Polygons running_gear(const sim::VehicleType& type, Store& store);

}  // namespace crumple::client::drawing
