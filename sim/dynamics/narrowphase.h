#pragma once

#include <vector>

#include "sim/collision/collide.h"
#include "sim/dynamics/body_store.h"
#include "sim/dynamics/pair.h"
#include "sim/dynamics/timing.h"

namespace crumple::sim {

/// Turns a pair's geometry into manifolds, and carries the last tick's impulses over. One for each thread.
class alignas(64) Narrowphase {
public:
    Narrowphase(const BodyStore& bodies, const Timing& timing, const Vec3<Acceleration>& gravity);

    /// What a body may reach in the coming tick, for the fields of BodySweep that say so.
    void predict(const Body& body, BodySweep& sweep) const;

    /// Does nothing while the bodies have hardly moved: the solver keeps the separations up to date.
    void update(Pair& pair, std::uint64_t step) {
        const BodySweep& a = bodies_.sweep_of(slot_of(pair.a));
        const BodySweep& b = bodies_.sweep_of(slot_of(pair.b));
        if (pair.collided_in_step == step || a.odometer + b.odometer < pair.valid_until) return;
        if (pair.manifolds.empty() && !pair.overlapping && !a.box.overlaps(b.box)) return;
        if (!renew(pair)) collide_again(pair);
        pair.collided_in_step = step;
    }

private:
    Length turning_reach(const Body& body) const;
    /// Keeps the manifolds of bodies that have moved together, or only trembled. Says whether it could.
    bool renew(Pair& pair) const;
    void collide_again(Pair& pair);

    const BodyStore& bodies_;
    Timing timing_;
    /// Points this far apart count as a contact, so that they are known before they touch.
    Length margin_;
    std::vector<ContactPatch> patches_;
    std::vector<Manifold> previous_;
};

}  // namespace crumple::sim
