#pragma once

#include "content/scene/field.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::content {

/// Reads a vehicle type's tracks, foil, propeller, flight_assist and water.
void read_craft(const Field& root, sim::VehicleType& type);

}  // namespace crumple::content
