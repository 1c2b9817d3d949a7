// How a foil's force follows from its motion through air or water, and a propeller's from the pedals.
#pragma once

#include "sim/core/vehicle_data.h"
#include "sim/vehicles/craft_type.h"

namespace crumple::sim {

inline constexpr Density kAirDensity = Density::of(12, 10);

/// Where the control surfaces stand, each from -1 to 1.
struct Deflections {
    Tuning pitch;
    Tuning roll;
    Tuning steer;
};

/// In the vehicle's frame. Flow along the span counts for nothing.
struct FoilForce {
    Speed speed;
    /// Of its motion, and at right angles to that.
    Direction heading;
    Direction lift_direction;
    Force lift;
    Force drag;
    /// The lift that a radian more gives, from a control and from the angle of attack before the stall.
    Force per_control;
    Force per_attack;
    /// Of attack, with the incidence.
    Angle angle;
};

FoilForce force_on(const Foil& foil, const Velocity& through_fluid, Density density, const Deflections& deflections);

/// The share of its thrust that a propeller is asked for, which is negative for backward.
Tuning power_of(const Propeller& propeller, const Controls& controls, Speed forward_speed);

}  // namespace crumple::sim
