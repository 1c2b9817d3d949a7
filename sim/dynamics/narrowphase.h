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

    /// False while the bodies have hardly moved: the solver keeps the separations up to date.
    bool is_stale(const Pair& pair, std::uint64_t step) const {
        const BodySweep& a = bodies_.sweep_of(slot_of(pair.a));
        const BodySweep& b = bodies_.sweep_of(slot_of(pair.b));
        // Too hard to predict for a branch on each.
        bool is_due = a.box.overlaps(b.box);
        is_due |= !pair.manifolds.empty();
        is_due |= pair.overlapping;
        is_due &= pair.collided_in_step != step;
        is_due &= a.odometer + b.odometer >= pair.valid_until;
        return is_due;
    }

    /// Keeps a stale pair's manifolds if its bodies have moved together, or only trembled. Says whether it could.
    bool renew(Pair& pair) const;
    void collide_again(Pair& pair);

private:
    Length turning_reach(const Body& body) const;

    const BodyStore& bodies_;
    Timing timing_;
    /// Points this far apart count as a contact, so that they are known before they touch.
    Length margin_;
    std::vector<ContactPatch> patches_;
    std::vector<Manifold> previous_;
};

}  // namespace crumple::sim
