#pragma once

#include "content/scene/scene_builder.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::content {

/// `type` is the name of a built-in vehicle, the path of a file, or a table with a file's keys. The result is valid.
sim::VehicleType read_vehicle_type(const Field& type, SceneBuilder& builder);

}  // namespace crumple::content
