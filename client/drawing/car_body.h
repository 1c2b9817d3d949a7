// Bodywork for a vehicle that has no look, worked out from its collision shape and its parts.
#pragma once

#include "client/drawing/mould.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::client::drawing {

/// A hollow shell with wheel arches, windows, lights and seats. Each polygon has its part.
Polygons car_body(const sim::VehicleType& type, const sim::Shape& shape, Store& store);

}  // namespace crumple::client::drawing
