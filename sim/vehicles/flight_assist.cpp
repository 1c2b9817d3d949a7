#include "sim/vehicles/flight_assist.h"

#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

using Climb = Wide<Speed::Dim>;

/// Below the first the throttle asks to descend, and above the second to climb.
constexpr Tuning kDescendBelow = 0.25_tuning;
constexpr Tuning kClimbAbove = 0.75_tuning;
/// Under power it keeps this far off the ground, and only from there does it bank in full.
constexpr Length kSafeHeight = 10_m;
/// On the runway, the elevator eases off within this angle of the stall, and as the nose rises at this rate.
constexpr Angle kRotationMargin = 0.15_rad;
constexpr Frequency kRotationRate = Frequency::of(2, 10);
constexpr Speed kTouchdown = 0.5_mps;
/// How soon each error is taken out. The inner ones are quicker than those that they serve.
constexpr Duration kRateTime = 0.2_s;
constexpr Duration kBankTime = 0.6_s;
constexpr Duration kPathTime = 1.1_s;
constexpr Duration kFlareTime = 5_s;
constexpr Frequency kPitchRate = Frequency::of(8, 10);
constexpr Frequency kRollRate = Frequency::of(16, 10);

// With the controls centred, and what each would add in full.
struct AirTorques {
    Vec3<Torque> neutral;
    Vec3<Torque> per_pitch;
    Vec3<Torque> per_roll;
    /// How much further the nose can rise before a wing is near its stall.
    Angle margin = kPi;
};

AirTorques air_torques(const VehicleType& type, const Flight& flight, Tuning rudder) {
    const Body& chassis = flight.chassis;
    AirTorques torques{flight.other_torque};
    for (const Foil& foil : type.foils) {
        if (foil.medium != Medium::kAir) continue;
        const Velocity motion = unrotate(chassis.basis, chassis.velocity_at(chassis.pose().to_world(foil.position)));
        const FoilForce force = force_on(foil, motion, kAirDensity, {.steer = rudder});
        const Offset arm = foil.position - chassis.mass.centre;
        const Offset lever = cross(arm, force.lift_direction);
        torques.neutral += lever * force.lift - cross(arm, force.heading) * force.drag;
        torques.per_pitch += lever * (force.per_control * foil.pitch);
        torques.per_roll += lever * (force.per_control * foil.roll);
        if (abs(foil.tilt) < kPi / 4) torques.margin = std::min(torques.margin, foil.stall * 0.9_ratio - force.angle);
    }
    return torques;
}

Climb wanted_climb(const FlightAssist& assist, const Flight& flight, Speed speed) {
    const Controls& controls = flight.controls;
    const Tuning throttle = controls.handbrake ? Tuning{} : std::max(controls.throttle - controls.brake, Tuning{});
    Climb climb = assist.climb * (std::max(throttle - kClimbAbove, Tuning{}) / (Tuning::one() - kClimbAbove) -
                                  std::max(kDescendBelow - throttle, Tuning{}) / kDescendBelow);
    if (throttle > kDescendBelow) climb = std::max(climb, (kSafeHeight - flight.height) / kFlareTime);
    climb = std::min(climb, wide(speed - assist.speed) * 0.7_ratio);
    return std::max(climb, -(flight.height / kFlareTime + wide(kTouchdown)));
}

// The pilot has all of an axis from a quarter of its control's travel.
Frequency shared_with_pilot(Frequency own, Tuning control, Frequency full) {
    return own + (full * control - own) * std::min(abs(control) * 4, Tuning::one());
}

}  // namespace

Deflections assisted(const VehicleType& type, const FlightAssist& assist, const Flight& flight) {
    const Body& chassis = flight.chassis;
    const Basis& basis = chassis.basis;
    const Controls& controls = flight.controls;
    // In the air the wings make the turn, and the fin follows it.
    Deflections result{controls.pitch, controls.roll, flight.is_on_wheels ? flight.turn : Tuning{}};
    const Speed speed = length(chassis.velocity);
    if (speed < assist.speed / 4) return result;

    const AirTorques torques = air_torques(type, flight, result.steer);
    const AngularVelocity spin = unrotate(basis, chassis.angular_velocity);
    const auto spin_from = [&](const Vec3<Torque>& torque) {
        return unrotate(basis, chassis.spin_from(rotate(basis, torque * kRateTime)));
    };
    const Vec3<Frequency> coming = wide(spin) + spin_from(torques.neutral);
    const auto deflection = [](Frequency missing, Frequency in_full) {
        return to<Tuning>(std::clamp(missing / in_full, -1_number, 1_number));
    };

    const Number room = std::min(flight.height / kSafeHeight, 1_number);
    const Number bank_error = room * assist.bank * flight.turn - wide(arc_tangent(basis.x.y, basis.y.y));
    const Frequency roll_rate = std::clamp(bank_error / kBankTime, -kRollRate, kRollRate);
    result.roll =
        deflection(shared_with_pilot(roll_rate, controls.roll, kRollRate) - coming.z, spin_from(torques.per_roll).z);

    const Climb climb = wanted_climb(assist, flight, speed);
    if (flight.is_on_wheels) {
        // The wheels resist by an amount that is not known here, so it pulls until the nose is up.
        const Number pull = std::min(climb / 1_mps, torques.margin / kRotationMargin + wide(spin.x) / kRotationRate);
        if (controls.pitch == Tuning{}) result.pitch = to<Tuning>(std::clamp(pull, Number{}, 1_number));
        return result;
    }
    // In a bank, yaw drops the nose. Upside down it only waits to be rolled upright.
    const Frequency nose_rate = (climb - wide(chassis.velocity.y)) / speed / kPathTime - wide(spin.y * basis.x.y);
    Frequency pitch_rate = basis.y.y < -0.2_ratio ? Frequency{} : nose_rate / std::max(basis.y.y, 0.5_ratio);
    pitch_rate = std::clamp(std::min(pitch_rate, torques.margin / kRateTime), -kPitchRate / 2, kPitchRate / 2);
    // A turn about +X lowers the nose.
    result.pitch = deflection(-shared_with_pilot(pitch_rate, controls.pitch, kPitchRate) - coming.x,
                              spin_from(torques.per_pitch).x);
    return result;
}

}  // namespace crumple::sim
