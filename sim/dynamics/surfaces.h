// What some bodies' surfaces do beyond sliding friction: carry things along, and resist rolling.
#pragma once

#include <array>
#include <optional>

#include "sim/dynamics/body.h"
#include "sim/dynamics/pair.h"
#include "sim/dynamics/timing.h"

namespace crumple::sim {

/// How the surface under a rider moves within a tick, beyond the speed that its point has as the tick begins.
struct SurfaceMotion {
    /// Of a belt.
    Velocity velocity;
    /// What each substep adds, on a body that turns.
    Velocity step;
};

SurfaceMotion surface_motion(const Body& carrier, const Body& rider, const Timing& timing);

/// Whether its contacts may need a SurfaceContact. It depends on nothing that changes without a new sweep.
inline bool has_special_surface(const Body& body) {
    const bool may_carry = !body.is_dynamic() || body.build.scale > 0;
    return body.is_conveyor() || body.traits.rolling_resistance > Tuning{} ||
           (may_carry && body.angular_velocity != AngularVelocity{});
}

/// The terms of a contact that most lack.
struct SurfaceContact {
    /// Along its two tangents: the speed that friction gives b against a in the first substep, and what each adds.
    std::array<Speed, 2> slip;
    std::array<Speed, 2> slip_step;
    Tuning rolling_resistance;
    /// The radius of the body that rolls, in the scale of a and of b.
    Ratio radius_a;
    Ratio radius_b;
    bool is_conveyed = false;
    /// What the round made of Manifold::rolling_impulse.
    Vec3<Speed> rolling_impulse;
};

std::optional<SurfaceContact> surface_contact(const Manifold& manifold, const Body& a, const Body& b,
                                              const Timing& timing);

}  // namespace crumple::sim
