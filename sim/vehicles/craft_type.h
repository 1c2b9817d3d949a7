// What tanks, boats and planes have that cars do not. Places are in the vehicle's frame.
#pragma once

#include <cstdint>

#include "sim/math/fields.h"
#include "sim/math/vec3.h"

namespace crumple::sim {

/// Each side's wheels turn as one belt, and steering makes one belt outrun the other.
struct Tracks {
    /// The difference between them at full steer.
    Speed steering_speed = 4_mps;
    /// The most that steering adds to one's pull and takes from the other's.
    Force steering_force = 200'000_newtons;

    CRUMPLE_FIELDS(Tracks, steering_speed, steering_force)
};

/// What a wing or a propeller works in. It does nothing in the other.
enum class Medium : std::uint8_t { kAir, kWater };
constexpr Medium last_value(Medium) { return Medium::kWater; }

/// A wing, fin, keel or rudder, with its chord along Z.
struct Foil {
    /// Where its force acts.
    Offset position;
    Area area = Area::of(1);
    /// Anticlockwise about +Z from level. At a quarter turn it is a fin, whose lift is to the right.
    Angle tilt;
    /// Its angle of attack when it moves straight ahead.
    Angle incidence;
    /// Span over chord.
    Tuning aspect_ratio = 6_tuning;
    Angle stall = 0.26_rad;
    /// The coefficient without lift.
    Tuning drag = 0.01_tuning;
    /// Each control in full adds the lift of this much angle of attack.
    Angle pitch;
    Angle roll;
    Angle steer;
    Medium medium = Medium::kAir;

    CRUMPLE_FIELDS(Foil, position, area, tilt, incidence, aspect_ratio, stall, drag, pitch, roll, steer, medium)
};

/// Its thrust falls in step with speed.
struct Propeller {
    Offset position;
    /// At full throttle, standing still.
    Force thrust = 1'000_newtons;
    /// Where none is left.
    Speed top_speed = 100_mps;
    /// The share that it gives backward, for reversing and braking.
    Tuning reverse = 0.5_tuning;
    /// At full right steer its push swings this far to the left, as an outboard motor's does.
    Angle steer;
    Medium medium = Medium::kAir;

    CRUMPLE_FIELDS(Propeller, position, thrust, top_speed, reverse, steer, medium)
};

/// Works the control surfaces, so that throttle and steer alone can fly a plane.
struct FlightAssist {
    /// It takes off at this speed, and gives up height rather than fly slower.
    Speed speed = 30_mps;
    /// Up at full throttle, and down at none.
    Speed climb = 4_mps;
    /// At full steer.
    Angle bank = 0.6_rad;

    CRUMPLE_FIELDS(FlightAssist, speed, climb, bank)
};

inline constexpr std::size_t kMaxFoils = 32;
inline constexpr std::size_t kMaxPropellers = 16;

/// Each throws SettingError for anything outside the limits.
void validate(const Tracks& tracks);
void validate(const Foil& foil);
void validate(const Propeller& propeller);
void validate(const FlightAssist& assist);

}  // namespace crumple::sim
