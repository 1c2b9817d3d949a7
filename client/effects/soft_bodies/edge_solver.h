#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "client/effects/soft_bodies/lanes.h"

namespace crumple::client {

struct Edge {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    /// Above 0.
    float length = 0;
    /// Metres for each newton.
    float compliance = 0;
};

/// Holds particles at their edges' lengths by extended position-based dynamics, four edges at a time.
/// It works on any graph, so a cloth of any shape and a rope can use it.
class EdgeSolver {
public:
    EdgeSolver(std::span<const Edge> edges, const Slots& slots);

    /// By slot, at the start and whenever one changes. 0 pins a particle.
    void set_inverse_masses(std::span<const float> inverse_masses);
    /// Gives every edge this length.
    void set_lengths(float length);

    /// A step's first pass over the edges. An over-relaxed pass must be followed by finish_step, or it gains energy.
    void begin_step(VectorView positions, float seconds, float relaxation);
    void finish_step(VectorView positions, float seconds);

private:
    /// No particle appears twice in one. A lane with no edge has the spare slot at both ends.
    struct Batch {
        Lanes length_squared = {1, 1, 1, 1};
        Lanes compliance = {};
        Lanes inverse_mass_a = {};
        Lanes inverse_mass_b = {};
        /// The step's multiplier so far, for each metre of the edge.
        Lanes pull = {};
        std::array<std::uint32_t, kLanes> a = {};
        std::array<std::uint32_t, kLanes> b = {};
        /// In a run, the lanes' slots follow on from these, so that each end is one load for each axis.
        std::uint32_t first_a = 0;
        std::uint32_t first_b = 0;

        explicit Batch(std::uint32_t spare);
        void put(std::uint32_t lane, const Edge& edge, const Slots& slots);
        template <bool kIsFirstPass>
        Lanes next_pull(const LaneVector& apart, float inverse_seconds_squared, float relaxation);
    };

    /// Returns the edges that are in none.
    std::vector<Edge> make_runs(std::span<const Edge> edges, const Slots& slots);
    template <bool kIsFirstPass>
    void solve(VectorView positions, float seconds, float relaxation);

    std::vector<Batch> runs_;
    std::vector<Batch> scattered_;
};

}  // namespace crumple::client
