#pragma once

#include <optional>
#include <span>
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

    void set_gravity(const Vec3<Acceleration>& gravity);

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

    /// For a stale pair. If this is false, the pair is up to date again.
    bool needs_shapes(Pair& pair) const;
    /// The body is in each of the pairs. Where there are several, the other bodies are taken as one surface.
    void collide_again(const Body& mover, std::span<Pair* const> pairs);

private:
    Length turning_reach(const Body& body) const;
    Spin spin_of(const Body& body) const;
    ShapePair shapes_of(const Body& other, const Body& mover, Pair& pair) const;
    /// Returns the way out, from the other body to the mover, if the pair is entangled.
    std::optional<Direction> ease(Pair& pair, const Body& mover, const ShapePair& shapes,
                                  std::span<ContactPatch> patches, Length known_depth) const;
    void take_patches(Pair& pair, std::span<const ContactPatch> patches, Length gap);

    const BodyStore& bodies_;
    Timing timing_;
    /// Points this far apart count as a contact, so that they are known before they touch.
    Length margin_;
    /// Against gravity, or zero.
    Direction up_;
    Collider collider_;
    std::vector<ShapePair> shapes_;
    std::vector<Manifold> previous_;
};

}  // namespace crumple::sim
