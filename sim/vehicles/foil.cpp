#include "sim/vehicles/foil.h"

#include "sim/math/assert.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

/// A stalled foil is a flat plate, which the flow pushes square on with this coefficient times the sine of its angle.
constexpr Number kPlate = 1.2_number;
/// Of an ideal wing's lift for its induced drag.
constexpr Number kSpanEfficiency = 0.8_number;
/// What a stalled foil's controls keep of their effect.
constexpr Number kStalledControl = 0.3_number;

}  // namespace

FoilForce force_on(const Foil& foil, const Velocity& through_fluid, Density density, const Deflections& deflections) {
    CRUMPLE_ASSERT(foil.stall > Angle{} && foil.aspect_ratio > Tuning{});
    const SineCosine tilt = sine_cosine(foil.tilt);
    const Direction normal{-tilt.sine, tilt.cosine, {}};
    const Speed across = dot(through_fluid, normal);
    const Polar<Speed> motion = polar(Velocity{{}, across, through_fluid.z});
    const Ratio ahead = motion.direction.z;
    const Ratio rising = motion.direction.y;
    const Angle angle = arc_tangent(-rising, ahead) + foil.incidence;

    // The flow comes away between the stall's angle and one and a half times it.
    const Number attached = std::clamp(3_number - abs(angle) * 2 / foil.stall, Number{}, 1_number);
    const Number stalled = 1_number - attached;
    const Number slope = wide(kPi) * 2 * foil.aspect_ratio / (foil.aspect_ratio + 2_tuning);
    const Number control_slope = slope * (attached + stalled * kStalledControl);
    const Angle control =
        foil.pitch * deflections.pitch + foil.roll * deflections.roll + foil.steer * deflections.steer;
    const Number smooth_lift = slope * attached * std::clamp(angle, -foil.stall, foil.stall) + control_slope * control;
    const auto [sine, cosine] = sine_cosine(angle);
    const Number plate = kPlate * stalled * sine;
    const Number induced = smooth_lift * smooth_lift / (kSpanEfficiency * kPi * foil.aspect_ratio);

    const Force pressure = density * motion.length * motion.length * foil.area / 2;
    return {.speed = motion.length,
            .heading = along(kAxisZ, ahead) + along(normal, rising),
            .lift_direction = along(normal, ahead) - along(kAxisZ, rising),
            .lift = pressure * (smooth_lift + plate * cosine),
            .drag = pressure * (wide(foil.drag) + induced + plate * sine),
            .per_control = pressure * control_slope,
            .per_attack = pressure * slope,
            .angle = angle};
}

Tuning power_of(const Propeller& propeller, const Controls& controls, Speed forward_speed) {
    const Tuning brake = controls.handbrake ? Tuning::one() : controls.brake;
    const Tuning moving = std::clamp(to<Tuning>(forward_speed / 1_mps), -Tuning::one(), Tuning::one());
    const Tuning throttle = controls.throttle < Tuning{} ? controls.throttle * propeller.reverse : controls.throttle;
    return throttle * (Tuning::one() - brake) - moving * brake * propeller.reverse;
}

}  // namespace crumple::sim
