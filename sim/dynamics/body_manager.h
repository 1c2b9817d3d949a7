#pragma once

#include <vector>

#include "sim/dynamics/body_store.h"
#include "sim/dynamics/broadphase.h"
#include "sim/dynamics/dynamics_settings.h"
#include "sim/dynamics/execution.h"
#include "sim/dynamics/narrowphase.h"
#include "sim/dynamics/worker_pool.h"

namespace crumple::sim {

/// The bodies and their pairs, which every phase of a step works on, and the changes that keep them consistent.
struct BodyManager {
    BodyManager(const DynamicsSettings& dynamics_settings, const Execution& execution);

    /// Wakes a dynamic body and all that rests on it or under it, though rubble wakes no other rubble.
    void wake(Body& body);
    /// For a body that is about to move or change in a way that the solver did not cause.
    void wake_neighbours(const Body& body);
    /// Call after any change to a body's velocity, place or shape.
    void refresh(Body& body);
    /// Whether the body's proxy box has become too small or far too large for its BodySweep.
    bool needs_new_proxy(const Body& body) const;
    /// For bodies that the solver has moved, and that need new proxies.
    void place_proxies(std::span<Body* const> moved);

    DynamicsSettings settings;
    const Timing timing;
    BodyStore bodies;
    Broadphase broadphase;
    WorkerPool workers;
    /// One for each thread.
    std::vector<Narrowphase> narrowphases;
    std::uint64_t saturations = 0;
    /// Never null.
    StageObserver* observer = &no_observer_;

private:
    /// What some of the moved bodies overlap, one body's slots after another's.
    struct alignas(64) Overlaps {
        std::vector<std::uint32_t> slots;
        std::vector<std::size_t> ends;
    };

    /// Leaves the broadphase to follow.
    void fit_proxy_box(Body& body) const;

    std::vector<Overlaps> overlaps_;
    StageObserver no_observer_;
    std::vector<Body*> to_wake_;
};

}  // namespace crumple::sim
