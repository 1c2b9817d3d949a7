#pragma once

#include "content/reading/scene_builder.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::content {

/// Gives the type the body, wheels and parts of the `model` table's mesh, and notes what it found. The type keeps its
/// mass and engine, and the result is valid.
void fit_to_model(const Field& model, sim::VehicleType& type, SceneBuilder& builder);

}  // namespace crumple::content
