#pragma once

#include <limits>
#include <vector>

#include "client/effects/soft_bodies/lanes.h"

namespace crumple::client {

/// Keeps each particle within its own distance of its own anchor, however few the substeps. A pin is a limit of no
/// length.
struct DistanceLimits {
    static constexpr float kLoose = std::numeric_limits<float>::max();

    /// Particles start loose. The slots that have none are held at the origin.
    explicit DistanceLimits(const Slots& slots) : targets(slots), anchors(slots), steps(slots), lengths(slots.size()) {
        for (std::uint32_t particle = 0; particle < slots.particles; ++particle) lengths[slots.of(particle)] = kLoose;
    }

    /// Sets each anchor's step to this share of the way to its target.
    void aim(const LaneRotation& frame, float share) {
        const VectorView goals = targets.view();
        const VectorView places = anchors.view();
        const VectorView moves = steps.view();
        const auto count = static_cast<std::uint32_t>(lengths.size());
        for (std::uint32_t slot = 0; slot < count; slot += kLanes) {
            moves.store(slot, (frame(goals.load(slot)) - places.load(slot)) * share);
        }
    }

    /// Each substep moves the anchors on by a step, and pulls in the particles.
    struct View {
        VectorView anchors;
        VectorView steps;
        const float* lengths;
    };
    View view() { return {anchors.view(), steps.view(), lengths.data()}; }

    /// Where the anchors are to be at the end of the update, in the frame.
    Vectors targets;
    Vectors anchors;
    Vectors steps;
    std::vector<float> lengths;
};

}  // namespace crumple::client
