#include "sim/dynamics/manifold_geometry.h"

#include <algorithm>

#include "sim/dynamics/solver_bodies.h"

namespace crumple::sim {

ContactInfo describe_contact(const Manifold& manifold, const Body& a, const Body& b) {
    const Length separation = to<Length>(std::ranges::min(manifold.points, {}, &ManifoldPoint::separation).separation);
    WorldPoint on_a = a.centre + rescaled<Length>(manifold.middle_a, a.build.scale);
    WorldPoint on_b = b.centre + rescaled<Length>(manifold.middle_b, b.build.scale);
    const Velocity velocity = b.velocity_at(on_b) - a.velocity_at(on_a);
    const Speed closing = -dot(velocity, manifold.normal);
    if (a.is_static() || b.is_static()) {
        // A static body has no arm. Its point is where the other's arrives, or straight across a small gap.
        const bool is_arriving = separation > 0.02_m && closing > length(velocity) / 16;
        const Offset across =
            is_arriving ? to<Length>(velocity * -(separation / closing)) : along(manifold.normal, separation);
        if (a.is_static()) on_a = on_b - across;
        if (b.is_static()) on_b = on_a + across;
    }
    return {a.id, b.id, manifold.part_a, manifold.part_b, on_a, on_b, manifold.normal, separation, closing};
}

}  // namespace crumple::sim
