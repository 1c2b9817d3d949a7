// How a tyre's force follows from its slip and its load.
#pragma once

#include "sim/vehicles/vehicle_type.h"

namespace crumple::sim {

struct TyreContact {
    /// Of the hub over the ground, along the wheel's heading.
    Speed rolling_speed;
    /// Of the tread over the ground.
    Speed slip_forward;
    Speed slip_sideways;
    /// The load over the mean load of the vehicle's wheels at rest.
    Number relative_load;
    Tuning surface_friction;
};

/// The tyre as a damper with a limit, which can be solved implicitly and so is stable at any speed. At a standstill
/// the damper is rigid, and the tyre holds like a block.
struct TyreGrip {
    /// The most force, over the load.
    Number friction;
    /// The slip speeds at which the force would reach that.
    Speed forward_scale;
    Speed sideways_scale;
};

/// The share of its best grip that a tyre gives, against slip as a multiple of the peak's.
Tuning grip_curve(const Tyre& tyre, Tuning slip);

/// What is left of a tyre that has burst.
Tyre flattened(Tyre tyre);

TyreGrip grip_of(const Tyre& tyre, const TyreContact& contact);

}  // namespace crumple::sim
