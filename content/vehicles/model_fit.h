#pragma once

#include "content/reading/scene_builder.h"
#include "content/vehicles/type_layers.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::content {

/// Gives the type that was read from these layers the body, wheels and parts of the `model` table's mesh, and a mass
/// and engine to suit its size. It notes what it found, and the result is valid.
void fit_to_model(const Field& model, const TypeLayers& layers, sim::VehicleType& type, SceneBuilder& builder);

}  // namespace crumple::content
