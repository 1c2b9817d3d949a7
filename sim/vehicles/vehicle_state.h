// What a snapshot holds of a vehicle.
#pragma once

#include <vector>

#include "sim/core/vehicle_data.h"
#include "sim/dynamics/body_def.h"
#include "sim/math/reflection.h"

namespace crumple::sim {

struct PowertrainState {
    /// Below idle counts as idle.
    Tuning rpm;
    /// -1 is reverse and 0 is neutral.
    std::int8_t gear = 0;
    /// Until the clutch comes back in.
    Duration shifting;

    CRUMPLE_FIELDS(PowertrainState, rpm, gear, shifting)
};

/// What the ground and the brake did to a wheel in one substep.
struct WheelImpulses {
    Impulse normal;
    Impulse forward;
    Impulse sideways;
    Impulse brake;

    CRUMPLE_FIELDS(WheelImpulses, normal, forward, sideways, brake)
};

struct WheelState {
    WheelPose pose;
    Frequency spin;
    WheelImpulses impulses;
    /// What it stands on.
    BodyId ground = BodyId::kNone;
    /// What damage adds to its steering.
    Angle bend;
    bool torn_off = false;
    /// How far dents have moved its mount, across and along the chassis.
    Offset shift;
    bool burst = false;
    bool jammed = false;

    CRUMPLE_FIELDS(WheelState, pose, spin, impulses, ground, bend, torn_off, shift, burst, jammed)
};

struct VehicleState {
    BodyId body = BodyId::kNone;
    Controls controls;
    /// Where the steering is, from -1 to 1.
    Tuning turn;
    PowertrainState powertrain;
    std::vector<WheelState> wheels;
    /// What the differentials passed in the last substep. Each axle has two: across it, and to the next driven one.
    /// With tracks, the first is the steering's, on an arm of 1 m.
    std::vector<AngularImpulse> locks;
    /// The share of the tank.
    Tuning boost_used;
    /// The share of the engine's torque.
    Tuning engine_loss;

    CRUMPLE_FIELDS(VehicleState, body, controls, turn, powertrain, wheels, locks, boost_used, engine_loss)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::VehicleState);
