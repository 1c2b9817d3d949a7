// Bodywork and running gear for a vehicle that has no look, worked out from its collision shape and its parts.
#pragma once

#include "client/meshes/mesh_store.h"
#include "sim/collision/shape.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::client {

/// A hollow shell with wheel arches, windows, lights and seats. Each polygon has its part.
Polygons car_body(const sim::VehicleType& type, const sim::Shape& shape, MeshStore& store);

Polygons car_wheel(const sim::VehicleType& type, std::uint32_t wheel, MeshStore& store);

/// Its tracks, its propellers, and the legs of a plane's wheels.
Polygons running_gear(const sim::VehicleType& type, MeshStore& store);

}  // namespace crumple::client
