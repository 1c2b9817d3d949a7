#pragma once

#include "content/reading/field.h"
#include "content/reading/scene_builder.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::content {

/// Reads a vehicle type's tracks, foil, propeller, flight_assist and water.
void read_craft(const Field& root, sim::VehicleType& type);

/// `type` is the name of a built-in vehicle, the path of a file, or a table with a file's keys. The result is valid.
sim::VehicleType read_vehicle_type(const Field& type, SceneBuilder& builder);

}  // namespace crumple::content
