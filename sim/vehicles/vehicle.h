#pragma once

#include <optional>
#include <vector>

#include "sim/collision/mass.h"
#include "sim/collision/shape_query.h"
#include "sim/core/body_changes.h"
#include "sim/vehicles/powertrain.h"
#include "sim/vehicles/vehicle_state.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::sim {

/// What follows from an axle's settings, for each of its wheels.
struct AxleBuild {
    /// What is swept to find the ground: the lower half of the wheel, as a disc that thickens toward the hub.
    SharedConvex tread;
    /// What rays hit: the whole wheel, as a cylinder along Y.
    SharedShape tyre;
    Force load_at_rest;
    Wide<Dimension<1, 0, -2>> spring;
    Wide<Dimension<1, 0, -1>> damper;
    Inertia inertia;
    /// Of the engine's torque.
    Number drive_share;
};

/// A type made ready for use. All vehicles of the type share one.
struct VehicleBuild {
    /// Throws InputError for a type outside the limits.
    explicit VehicleBuild(VehicleType settings);

    /// For one vehicle. Each value is held to its limit, and the springs are set for the new mass.
    VehicleBuild changed(const BodyChanges& changes) const;

    VehicleType type;
    SharedShape shape;
    MassProperties mass;
    std::vector<AxleBuild> axles;
    /// Of the wheels at rest.
    Force mean_load;
};

/// A vehicle whose wheels roll at this speed.
VehicleState new_vehicle(const VehicleBuild& build, BodyId body, Speed forward_speed);

/// Throws InputError for a state that a vehicle of this type cannot be in.
void validate(const VehicleState& state, const VehicleType& type);

/// A wheel's centre with its spring at rest, where dents have left it.
inline Offset mount_of(const VehicleType& type, std::size_t index, const WheelState& wheel) {
    return type.hub_of(index) + wheel.shift;
}

/// How far the wheels reach from the chassis's origin, at most.
Length reach_of_wheels(const VehicleType& type, const VehicleState& state);

struct WheelHit : ShapeHit {
    std::size_t wheel = 0;
};

/// The first of the wheels that are still on, as they are steered and sprung. All of it is in the chassis's frame.
std::optional<WheelHit> cast_ray_at_wheels(const VehicleBuild& build, const VehicleState& state, Segment ray);

/// A wheel that has come off, about its place at rest.
HullDef loose_wheel_hull(const VehicleType& type, std::size_t wheel);

}  // namespace crumple::sim
