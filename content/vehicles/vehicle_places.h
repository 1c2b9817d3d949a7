#pragma once

#include "content/vehicles/type_layers.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::content {

/// Gives the type the last `places` that were written for the shape that it has, or else finds some under its roof.
void read_places(const TypeLayers& layers, bool is_for_model, sim::VehicleType& type);

}  // namespace crumple::content
