#pragma once

#include "content/vehicles/type_layers.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::content {

/// A model over its type.
struct Growth {
    Vec3d size{1, 1, 1};
    double mass = 1;

    /// Of the depths of dents. They keep their share of a smaller body, but a bus does not crush three times as far
    /// as a car.
    double depth() const { return size.z < 1 ? size.z : std::sqrt(size.z); }
};

/// Multiplies a setting, and holds it within the limits for its key.
template <sim::Quantity T>
void scale_setting(T& value, double factor, double least, double most) {
    if (value != T{}) value = from_double<T>(std::clamp(to_double(value) * factor, least, most));
}

/// Scales the mass with the volume, and with the mass all that must keep the type's pace, braking and crush.
/// What the type's author gave is kept.
Growth scale_type(Vec3d size, const TypeLayers& layers, sim::VehicleType& type);

}  // namespace crumple::content
