// A kind of vehicle. Its origin is on the ground, midway between its first and last axles, and it faces +Z.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/assets.h"
#include "sim/core/dent_data.h"
#include "sim/core/water_data.h"
#include "sim/math/assert.h"
#include "sim/vehicles/craft_type.h"

namespace crumple::sim {

struct TorquePoint {
    Tuning rpm;
    Tuning newton_metres;

    CRUMPLE_FIELDS(TorquePoint, rpm, newton_metres)
};

struct Engine {
    /// At full throttle, in order of speed. The engine idles at the first point and is cut off at the last.
    std::vector<TorquePoint> torque = {
        {800_tuning, 140_tuning}, {4'000_tuning, 230_tuning}, {6'500_tuning, 190_tuning}};
    Inertia inertia = Inertia::of(15, 100);
    /// What it holds back with at the cut-off, with the throttle shut.
    Torque braking = Torque::of(50);

    CRUMPLE_FIELDS(Engine, torque, inertia, braking)
};

/// It lets itself in as the engine rises from idle, so nothing stalls or creeps.
struct Clutch {
    Torque torque = Torque::of(400);
    /// From here on it is fully in.
    Tuning engaged_rpm = 3'000_tuning;

    CRUMPLE_FIELDS(Clutch, torque, engaged_rpm)
};

struct Gearbox {
    static constexpr int kMaxGears = 24;

    bool automatic = true;
    std::vector<Tuning> ratios = {3.4_tuning, 2_tuning, 1.35_tuning, 1_tuning, 0.8_tuning};
    Tuning reverse = 3.2_tuning;
    Tuning final_drive = 3.9_tuning;
    Tuning efficiency = 0.9_tuning;
    /// At full throttle. Less throttle changes up sooner.
    Tuning shift_rpm = 6'200_tuning;
    Duration shift_time = 0.25_s;

    CRUMPLE_FIELDS(Gearbox, automatic, ratios, reverse, final_drive, efficiency, shift_rpm, shift_time)
};

enum class DifferentialKind : std::uint8_t { kOpen, kLimitedSlip, kLocked };
constexpr DifferentialKind last_value(DifferentialKind) { return DifferentialKind::kLocked; }

struct Differential {
    DifferentialKind kind = DifferentialKind::kOpen;
    /// A limited-slip one passes this much to its slower side, and this share of the torque that drives it.
    Torque preload = Torque::of(60);
    Tuning lock = 0.25_tuning;

    CRUMPLE_FIELDS(Differential, kind, preload, lock)
};

/// Rates are given for the load that each wheel carries at rest, so a change of mass keeps the ride and its height.
struct Suspension {
    Frequency frequency = Frequency::of(15, 10);
    /// 1 is critical.
    Tuning damping = 0.45_tuning;
    /// Travel up and down from rest.
    Length bump = 0.12_m;
    Length droop = 0.12_m;
    /// The bar's rate in roll, as a share of the springs'.
    Tuning anti_roll = 0.5_tuning;

    CRUMPLE_FIELDS(Suspension, frequency, damping, bump, droop, anti_roll)
};

struct Tyre {
    /// Combined with the surface's as for any pair: the geometric mean.
    Tuning friction = Tuning::one();
    /// The slip ratio and the slip angle at which it grips best, under the mean load of the vehicle's wheels.
    Tuning peak_slip = 0.12_tuning;
    Angle peak_angle = 0.14_rad;
    /// The share of that grip that a spinning or locked tyre keeps.
    Tuning sliding_grip = 0.85_tuning;
    /// The share of its friction that it loses under twice the mean load.
    Tuning load_sensitivity = 0.08_tuning;
    Tuning rolling_resistance = 0.015_tuning;

    CRUMPLE_FIELDS(Tyre, friction, peak_slip, peak_angle, sliding_grip, load_sensitivity, rolling_resistance)
};

/// A left and a right wheel. Torques and the mass are for each.
struct Axle {
    /// Along Z.
    Length position;
    /// Between the middles of its wheels.
    Length track = 1.55_m;
    Length radius = 0.32_m;
    Length width = 0.22_m;
    Mass wheel_mass = 20_kg;
    /// Its share of the steering, from -1 to 1.
    Tuning steering;
    /// Its share of the engine's torque, in proportion to the other axles'.
    Tuning drive;
    Torque brake = Torque::of(1'500);
    Torque handbrake;
    Differential differential;
    Suspension suspension;
    Tyre tyre;
    /// How far its wheels are off the ground at rest, like the idlers that a track climbs with.
    Length raised;

    CRUMPLE_FIELDS(Axle, position, track, radius, width, wheel_mass, steering, drive, brake, handbrake, differential,
                   suspension, tyre, raised)
};

struct Steering {
    /// At full lock, for a wheel in the middle of the axle.
    Angle lock = 0.6_rad;
    /// From straight to full lock.
    Duration time = 0.2_s;
    /// The speed at which the lock is halved, or 0 if it never lessens.
    Speed halved_at;
    /// 1 aims every wheel round one centre, and 0 keeps an axle's wheels parallel.
    Tuning ackermann = Tuning::one();

    CRUMPLE_FIELDS(Steering, lock, time, halved_at, ackermann)
};

/// Coefficients times areas, in air of 1.2 kg/m^3.
struct Aerodynamics {
    Area drag = Area::of(7, 10);
    Area downforce;

    CRUMPLE_FIELDS(Aerodynamics, drag, downforce)
};

/// A push forward while the button is held and the tank lasts.
struct Boost {
    Force force;
    Duration duration = 3_s;
    /// From empty to full.
    Duration recharge = 6_s;

    CRUMPLE_FIELDS(Boost, force, duration, recharge)
};

/// What dents do to the running gear.
struct VehicleDamage {
    /// The zone that holds the engine, or empty. At its last level the engine has lost `engine_loss` of its torque.
    std::string engine_zone;
    Tuning engine_loss = 0.6_tuning;
    /// A dent of `wheel_depth` at a wheel tears it off; 0 never does. Just before, it bends the wheel's aim this much.
    Length wheel_depth;
    Angle steering_bend;
    /// The engine stops once its zone is this many times as deep as its last level; 0 never does.
    Tuning engine_stop;

    CRUMPLE_FIELDS(VehicleDamage, engine_zone, engine_loss, wheel_depth, steering_bend, engine_stop)
};

struct VehicleType {
    /// The chassis, without wheels.
    ShapeDef shape;
    /// With wheels and parts.
    Mass mass = 1'400_kg;
    Offset centre_of_mass = {{}, 0.5_m, {}};
    Material material = {.friction = 0.3_tuning};
    /// From front to back. A vehicle with a propeller need have none.
    std::vector<Axle> axles;
    Engine engine;
    Clutch clutch;
    Gearbox gearbox;
    /// Between driven axles.
    Differential centre_differential;
    Steering steering;
    bool anti_lock = true;
    bool traction_control = true;
    Aerodynamics aerodynamics;
    Boost boost;
    DentProfile dents;
    VehicleDamage damage;
    std::optional<Tracks> tracks;
    std::vector<Foil> foils;
    std::vector<Propeller> propellers;
    std::optional<FlightAssist> flight_assist;
    Seaworthiness water;
    /// Where people sit, with the driver first: for each, the floor under the hips. Without any it seats one.
    std::vector<Offset> places;

    /// Wheels count left then right, from the front.
    std::size_t wheel_count() const { return 2 * axles.size(); }
    const Axle& axle_of(std::size_t wheel) const {
        CRUMPLE_ASSERT(wheel < wheel_count());
        return axles[wheel / 2];
    }
    /// The wheel's centre at rest.
    Offset hub_of(std::size_t wheel) const {
        const Axle& axle = axle_of(wheel);
        return {axle.track / (wheel % 2 == 0 ? 2 : -2), axle.radius + axle.raised, axle.position};
    }

    CRUMPLE_FIELDS(VehicleType, shape, mass, centre_of_mass, material, axles, engine, clutch, gearbox,
                   centre_differential, steering, anti_lock, traction_control, aerodynamics, boost, dents, damage,
                   tracks, foils, propellers, flight_assist, water, places)
};

inline constexpr std::size_t kMaxAxles = 16;
inline constexpr std::size_t kMaxPlaces = 64;

/// Throws InputError, which names the setting, for anything outside the limits. It builds the shape to check it.
void validate(const VehicleType& type);

/// The share of the weight that each of the axle's wheels carries at rest. A raised one's springs are set for an
/// even share.
Number load_share(const VehicleType& type, const Axle& axle);

}  // namespace crumple::sim
