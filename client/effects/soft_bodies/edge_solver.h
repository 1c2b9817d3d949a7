#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "client/effects/soft_bodies/particle_kernels.h"

namespace crumple::client {

struct Edge {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    /// Above 0.
    float length = 0;
    /// Metres for each newton.
    float compliance = 0;
};

/// Holds particles at their edges' lengths by extended position-based dynamics, eight edges at a time.
/// It works on any graph, so a cloth of any shape and a rope can use it.
class EdgeSolver {
public:
    EdgeSolver(std::span<const Edge> edges, const Slots& slots, const ParticleKernels& kernels);

    /// By slot, at the start and whenever one changes. 0 pins a particle.
    void set_inverse_masses(std::span<const float> inverse_masses);
    /// Gives every edge this length.
    void set_lengths(float length);

    /// A step's first pass over the edges. An over-relaxed pass must be followed by finish_step, or it gains energy.
    void begin_step(VectorView positions, float seconds, float relaxation);
    void finish_step(VectorView positions, float seconds);

private:
    /// Up to four edges whose ends lie side by side.
    struct Run {
        std::uint32_t first_a = 0;
        std::uint32_t first_b = 0;
        /// By lane. One with no length is not there.
        std::array<Edge, kLanes> edges{};
    };

    /// Returns the edges that are in none.
    std::vector<Edge> make_runs(std::span<const Edge> edges, const Slots& slots);
    /// It has no edges yet: the spare slot is at both ends of each lane.
    void add_batch(const Slots& slots);
    /// In the latest batch.
    void put(std::uint32_t lane, const Edge& edge, const Slots& slots);
    EdgePass pass(VectorView positions, float seconds, float relaxation);

    const ParticleKernels* kernels_;
    /// Those of the runs come first.
    std::vector<EdgeBatch> batches_;
    std::vector<EdgeEnds> ends_;
    std::vector<RunEnds> runs_;
};

}  // namespace crumple::client
