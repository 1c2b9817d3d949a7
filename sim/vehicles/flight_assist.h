#pragma once

#include "sim/dynamics/body.h"
#include "sim/vehicles/foil.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::sim {

struct Flight {
    const Body& chassis;
    const Controls& controls;
    /// Where the steering is.
    Tuning turn;
    /// Of the vehicle's origin over the ground, up to kHighestKnown.
    Length height;
    bool is_on_wheels = false;
    /// What the propellers do, about the centre of mass and in the vehicle's frame.
    Vec3<Torque> other_torque;

    static constexpr Length kHighestKnown = 60_m;
};

/// The deflections that fly a plane as its throttle and steering ask. They are worked out from its own foils and
/// inertia, so a new plane needs no gains tuned. Pitch and roll take over as they are pressed.
Deflections assisted(const VehicleType& type, const FlightAssist& assist, const Flight& flight);

}  // namespace crumple::sim
