#include "sim/dynamics/overlap_easer.h"

#include "sim/math/assert.h"

namespace crumple::sim {

void OverlapEaser::ease(std::span<Pair* const> entangled, SolverBodies& bodies) {
    if (entangled.empty()) return;
    const Length stride = manager_.timing.travel({2.5_mps}).x;
    drifts_.assign(bodies.size(), {});
    eased_.clear();
    for (Pair* pair : entangled) {
        // The hook has let them through each other, or the solver is to part them.
        if (pair->valid_until == Length{} || is_jointed(manager_.bodies[pair->a]) ||
            is_jointed(manager_.bodies[pair->b]))
            continue;
        const Manifold& way_out = pair->manifolds.front();
        const Offset step = along(way_out.normal, std::min(pair->depth_to_ease, stride));
        drift_of(pair->a) -= step * way_out.share_a;
        drift_of(pair->b) += step * way_out.share_b;
        eased_.push_back(pair);
    }

    for (std::size_t index = bodies.first_dynamic; index < bodies.size(); ++index) {
        Offset& drift = drifts_[index];
        if (drift == Offset{}) continue;
        const Polar<Length> whole = polar(drift);
        if (whole.length > stride) drift = along(whole.direction, stride);
        keep_out_of_neighbours(*bodies.bodies[index], drift);
        drift = bodies.locks[index].taken_from(drift);
        bodies.movements[index].linear += to<Displacement>(drift);
    }

    for (Pair* pair : eased_) {
        pair->depth_to_ease -= dot(drift_of(pair->b) - drift_of(pair->a), pair->manifolds.front().normal);
        if (pair->depth_to_ease > Pair::kMayBeEntangled) continue;
        // Other pieces may have come to overlap on the way.
        pair->depth_to_ease = Pair::kMayBeEntangled * 2;
        pair->invalidate();
    }
}

// It slides along what cannot move, and becomes entangled with what can, which then makes way in the next tick.
void OverlapEaser::keep_out_of_neighbours(const Body& body, Offset& drift) {
    // In a heap, short drifts that each made more would never die away.
    const bool is_long = largest_component(drift) > 0.01_m;
    for (const Neighbour& neighbour : body.neighbours) {
        Pair& pair = manager_.broadphase.pair(neighbour.pair);
        const bool is_entangled = pair.depth_to_ease > Pair::kMayBeEntangled;
        if (manager_.bodies.sweep_of(neighbour.slot).is_dynamic) {
            if (!is_entangled) is_long ? pair.suspect_entangled() : pair.invalidate();
            continue;
        }
        for (const Manifold& manifold : pair.manifolds) {
            const Direction towards = pair.a == body.id ? manifold.normal : -manifold.normal;
            const Displacement gap = std::ranges::min(manifold.points, {}, &ManifoldPoint::separation).separation;
            drift -= along(towards, std::max(dot(drift, towards) - std::max(to<Length>(gap), Length{}), Length{}));
        }
        // The solver's separations know nothing of the drift.
        if (!is_entangled) pair.invalidate();
    }
}

}  // namespace crumple::sim
