#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "client/effects/float4.h"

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
    /// The particle arrays that it is given must have a spare element at index `particles`, for unused lanes.
    EdgeSolver(std::span<const Edge> edges, std::uint32_t particles);

    /// At the start and whenever one changes. 0 pins a particle.
    void set_inverse_masses(std::span<const float> inverse_masses);

    /// A step's first pass over the edges. An over-relaxed pass must be followed by finish_step, or it gains energy.
    void begin_step(std::span<Float4> positions, float seconds, float relaxation);
    void finish_step(std::span<Float4> positions, float seconds);

private:
    /// No particle appears twice in one.
    struct Batch {
        std::array<std::uint32_t, 4> a;
        std::array<std::uint32_t, 4> b;
        Float4 length_squared = {1, 1, 1, 1};
        Float4 compliance = {};
        Float4 inverse_mass_a = {};
        Float4 inverse_mass_b = {};
        /// The step's multiplier so far, for each metre of the edge.
        Float4 pull = {};
    };

    static void solve(Batch& batch, std::span<Float4> positions, float inverse_seconds_squared, float relaxation);

    std::vector<Batch> batches_;
};

}  // namespace crumple::client
