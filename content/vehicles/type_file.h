#pragma once

#include "content/reading/field.h"
#include "content/reading/scene_builder.h"
#include "content/vehicles/type_layers.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::content {

/// Reads a vehicle type's tracks, foil, propeller, flight_assist and water.
void read_craft(const Field& root, sim::VehicleType& type);

/// The result is valid. For a model, parts that may change the model's own are left for fit_to_model() to read.
sim::VehicleType read_vehicle_type(const TypeLayers& layers, bool is_for_model, SceneBuilder& builder);

}  // namespace crumple::content
