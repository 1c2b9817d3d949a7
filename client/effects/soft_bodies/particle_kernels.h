// The loops that take most of the time of cloth and rope.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "client/effects/soft_bodies/distance_limits.h"

namespace crumple::client {

/// Eight edges in which no particle appears twice, as two halves of four. A lane with no edge has no inverse masses.
struct alignas(32) EdgeBatch {
    static constexpr std::uint32_t kEdges = 2 * kLanes;
    using Floats = std::array<float, kEdges>;

    Floats length_squared{};
    Floats compliance{};
    Floats inverse_mass_a{};
    Floats inverse_mass_b{};
    /// The step's multiplier so far, for each metre of the edge.
    Floats pull{};
};

/// The slots at the ends of a batch's edges.
struct EdgeEnds {
    std::array<std::uint32_t, EdgeBatch::kEdges> a{};
    std::array<std::uint32_t, EdgeBatch::kEdges> b{};
};

/// For a batch whose halves are runs: the slots of each end follow on from these, so they are one load for each axis.
struct RunEnds {
    std::array<std::uint32_t, 2> a{};
    std::array<std::uint32_t, 2> b{};
};

struct EdgePass {
    VectorView positions;
    /// Those of the runs, and then those of the scattered edges.
    EdgeBatch* batches;
    std::span<const RunEnds> runs;
    std::span<const EdgeEnds> scattered;
    float inverse_seconds_squared;
    float relaxation;
};

/// What moves the particles from the end of one substep to the start of the next one's edges.
struct ParticleStep {
    /// A multiple of 8.
    std::uint32_t slots;
    VectorView positions;
    VectorView previous;
    VectorView velocities;
    VectorView facing;
    VectorView air;
    const float* skin_drag;
    const float* normal_drag;
    std::span<const DistanceLimits::View> limits;
    /// What gravity adds to a velocity.
    std::array<float, 3> fall;
    float seconds;
    /// From a substep's move to its damped velocity.
    float rate;
};

/// One source, compiled for each width of register. All give the same bits.
struct ParticleKernels {
    void (*begin_edges)(const EdgePass&);
    void (*finish_edges)(const EdgePass&);
    /// A slice's first substep starts from `velocities`, and any other from how far the one before moved.
    void (*predict_first)(const ParticleStep&);
    void (*predict_next)(const ParticleStep&);

    /// Those that this processor can run, with the fastest last.
    static std::span<const ParticleKernels> supported();
};

}  // namespace crumple::client
