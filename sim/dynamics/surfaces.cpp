#include "sim/dynamics/surfaces.h"

#include <algorithm>

#include "sim/dynamics/solver_bodies.h"

namespace crumple::sim {
namespace {

bool carries(const Body& carrier, const Body& rider) {
    if (carrier.angular_velocity == AngularVelocity{} || !rider.is_dynamic()) return false;
    return !carrier.is_dynamic() || (carrier.build.scale > 0 && carrier.build.radius > rider.build.radius * 2);
}

Ratio radius_in_scale_of(const Body& body, Length radius) {
    return body.is_static() ? Ratio{} : scaled_arm({radius, {}, {}}, body.build.scale).x;
}

}  // namespace

// The solver keeps a contact's arms through a tick, but the point under a rider moves with the rider. So after a time t
// the carrier's arm is longer by (v_rider - v_carrier) t, and the spin adds its product with that to the point's speed.
// Without this a rider would leave along the tangent in every tick, and creep outward.
SurfaceMotion surface_motion(const Body& carrier, const Body& rider, const Timing& timing) {
    SurfaceMotion motion{.velocity = carrier.is_conveyor() ? carrier.belt_velocity() : Velocity{}};
    if (!carries(carrier, rider)) return motion;
    const Velocity step = cross(carrier.angular_velocity, timing.travel(rider.velocity - carrier.velocity));
    // No friction keeps up with more, and the sum over a tick's substeps stays in range.
    constexpr Velocity kMostStep{8_mps, 8_mps, 8_mps};
    motion.step = lowest(highest(step / timing.substeps, -kMostStep), kMostStep);
    return motion;
}

std::optional<SurfaceContact> surface_contact(const Manifold& manifold, const Body& a, const Body& b,
                                              const Timing& timing) {
    SurfaceContact contact{.rolling_resistance = std::max(a.traits.rolling_resistance, b.traits.rolling_resistance),
                           .is_conveyed = a.is_conveyor() || b.is_conveyor()};
    if (contact.rolling_resistance == Tuning{} && !contact.is_conveyed && !carries(a, b) && !carries(b, a))
        return std::nullopt;

    const SurfaceMotion of_a = surface_motion(a, b, timing);
    const SurfaceMotion of_b = surface_motion(b, a, timing);
    const Velocity step = of_a.step - of_b.step;
    const Velocity slip = of_a.velocity - of_b.velocity + step / 2;
    const std::array tangents{manifold.tangent, cross(manifold.normal, manifold.tangent)};
    for (std::size_t tangent = 0; tangent < tangents.size(); ++tangent) {
        contact.slip[tangent] = dot(slip, tangents[tangent]);
        contact.slip_step[tangent] = dot(step, tangents[tangent]);
    }
    if (contact.rolling_resistance == Tuning{}) return contact;

    const bool a_rolls = a.is_dynamic() && (!b.is_dynamic() || a.build.radius < b.build.radius);
    const Ratio depth = abs(dot(a_rolls ? manifold.middle_a : manifold.middle_b, manifold.normal));
    const Length radius = scale_length((a_rolls ? a : b).build.scale) * depth;
    contact.radius_a = radius_in_scale_of(a, radius);
    contact.radius_b = radius_in_scale_of(b, radius);
    return contact;
}

}  // namespace crumple::sim
