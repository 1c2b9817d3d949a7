#include "sim/vehicles/tyre.h"

#include <algorithm>

#include "sim/math/assert.h"
#include "sim/math/tuning.h"

namespace crumple::sim {

Tuning grip_curve(const Tyre& tyre, Tuning slip) {
    CRUMPLE_ASSERT(slip >= Tuning{});
    constexpr int kPeaksUntilSliding = 3;
    if (slip <= Tuning::one()) return slip * (2_tuning - slip);
    return interpolate(Tuning::one(), tyre.sliding_grip,
                       std::min((slip - Tuning::one()) / kPeaksUntilSliding, Tuning::one()));
}

Tyre flattened(Tyre tyre) {
    // Grip goes as the root of this, so it keeps 60%. Without air its walls flex, which makes it vague and draggy.
    tyre.friction = tyre.friction * 0.36_ratio;
    tyre.peak_angle = tyre.peak_angle * 2;
    tyre.rolling_resistance += 0.1_tuning;
    return tyre;
}

TyreGrip grip_of(const Tyre& tyre, const TyreContact& contact) {
    const Tuning load = std::min(to<Tuning>(contact.relative_load), 2.5_tuning);
    // A tyre stiffens less than its load grows. That is why the heavier end of a car runs wider.
    const Tuning peak_angle = to<Tuning>(tyre.peak_angle) * ((Tuning::one() + load) / 2);
    const Speed speed = abs(contact.rolling_speed);
    const Speed reference = std::max(speed, 1_mps);
    const Number forward = contact.slip_forward / (reference * tyre.peak_slip);
    const Number sideways = contact.slip_sideways / (reference * peak_angle);
    const Tuning slip = to<Tuning>(square_root(forward * forward + sideways * sideways));

    const Tuning best = geometric_mean(tyre.friction, contact.surface_friction) *
                        (Tuning::one() - tyre.load_sensitivity * (load - Tuning::one()));
    // Up to the peak the curve's secant is 2 - slip.
    const Tuning give = to<Tuning>(1_number / (2_tuning - std::min(slip, Tuning::one())));
    return {wide(best * grip_curve(tyre, std::max(slip, Tuning::one()))), speed * tyre.peak_slip * give,
            speed * peak_angle * give};
}

}  // namespace crumple::sim
