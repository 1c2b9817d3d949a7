#include "client/effects/edge_solver.h"

#include <utility>

namespace crumple::client {

EdgeSolver::EdgeSolver(std::span<const Edge> edges, std::uint32_t particles) {
    // Each round takes a set of edges that share no particle, so that neither lanes nor nearby batches wait for
    // another.
    std::vector<Edge> waiting(edges.begin(), edges.end());
    while (!waiting.empty()) {
        std::vector<bool> taken(particles);
        std::vector<Edge> left;
        std::size_t lane = 0;
        for (const Edge& edge : waiting) {
            if (taken[edge.a] || taken[edge.b]) {
                left.push_back(edge);
                continue;
            }
            taken[edge.a] = taken[edge.b] = true;
            if (lane == 0) {
                const std::array spare = {particles, particles, particles, particles};
                batches_.push_back({spare, spare});
            }
            Batch& batch = batches_.back();
            batch.a[lane] = edge.a;
            batch.b[lane] = edge.b;
            batch.length_squared[lane] = edge.length * edge.length;
            batch.compliance[lane] = edge.compliance;
            lane = (lane + 1) % batch.a.size();
        }
        waiting = std::move(left);
    }
}

void EdgeSolver::set_inverse_masses(std::span<const float> inverse_masses) {
    for (Batch& batch : batches_) {
        for (std::size_t lane = 0; lane < batch.a.size(); ++lane) {
            batch.inverse_mass_a[lane] = inverse_masses[batch.a[lane]];
            batch.inverse_mass_b[lane] = inverse_masses[batch.b[lane]];
        }
    }
}

inline void EdgeSolver::solve(Batch& batch, std::span<Float4> positions, float inverse_seconds_squared,
                              float relaxation) {
    const auto apart = [&](int lane) { return positions[batch.b[lane]] - positions[batch.a[lane]]; };
    const std::array<Float4, 4> spans = {apart(0), apart(1), apart(2), apart(3)};
    const auto [x, y, z, unused] = transposed(spans);
    const Float4 squared = x * x + y * y + z * z;

    // (d^2 - l^2) / (d^2 + l^2) is the strain to first order. It needs no root, and stays within 1 at any distance.
    constexpr float kBothPinned = 1e-6F;
    const Float4 sum = squared + batch.length_squared;
    const Float4 softness = batch.compliance * inverse_seconds_squared;
    const Float4 resistance = batch.inverse_mass_a + batch.inverse_mass_b + softness + kBothPinned;
    const Float4 pull =
        relaxation * (squared - batch.length_squared - softness * batch.pull * sum) / (sum * resistance);
    batch.pull += pull;

    const Float4 share_a = pull * batch.inverse_mass_a;
    const Float4 share_b = pull * batch.inverse_mass_b;
#pragma GCC unroll 4
    for (int lane = 0; lane < 4; ++lane) {
        positions[batch.a[lane]] += spans[lane] * share_a[lane];
        positions[batch.b[lane]] -= spans[lane] * share_b[lane];
    }
}

void EdgeSolver::begin_step(std::span<Float4> positions, float seconds, float relaxation) {
    const float inverse_seconds_squared = 1 / (seconds * seconds);
    for (Batch& batch : batches_) {
        batch.pull = Float4{};
        solve(batch, positions, inverse_seconds_squared, relaxation);
    }
}

void EdgeSolver::finish_step(std::span<Float4> positions, float seconds) {
    const float inverse_seconds_squared = 1 / (seconds * seconds);
    for (Batch& batch : batches_) solve(batch, positions, inverse_seconds_squared, 1);
}

}  // namespace crumple::client
