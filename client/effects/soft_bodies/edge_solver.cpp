#include "client/effects/soft_bodies/edge_solver.h"

#include <algorithm>
#include <map>
#include <utility>

namespace crumple::client {
namespace {

/// Sorts items into rounds in which none shares a key with another, so that nothing in a round waits for the rest.
template <class Item, class KeysOf>
std::vector<std::vector<Item>> in_rounds(std::vector<Item> waiting, std::size_t key_count, const KeysOf& keys_of) {
    std::vector<std::vector<Item>> rounds;
    while (!waiting.empty()) {
        std::vector<bool> taken(key_count);
        std::vector<Item> left;
        std::vector<Item>& round = rounds.emplace_back();
        for (const Item& item : waiting) {
            const auto keys = keys_of(item);
            const bool is_free = std::ranges::none_of(keys, [&](std::uint32_t key) -> bool { return taken[key]; });
            (is_free ? round : left).push_back(item);
            if (!is_free) continue;
            for (const std::uint32_t key : keys) taken[key] = true;
        }
        waiting = std::move(left);
    }
    return rounds;
}

}  // namespace

EdgeSolver::Batch::Batch(std::uint32_t spare) {
    a.fill(spare);
    b.fill(spare);
}

void EdgeSolver::Batch::put(std::uint32_t lane, const Edge& edge, const Slots& slots) {
    a[lane] = slots.of(edge.a);
    b[lane] = slots.of(edge.b);
    length_squared[lane] = edge.length * edge.length;
    compliance[lane] = edge.compliance;
}

EdgeSolver::EdgeSolver(std::span<const Edge> edges, const Slots& slots) {
    const auto ends = [](const Edge& edge) { return std::array{edge.a, edge.b}; };
    for (const std::vector<Edge>& round : in_rounds(make_runs(edges, slots), slots.particles, ends)) {
        for (std::uint32_t i = 0; i < round.size(); ++i) {
            if (i % kLanes == 0) scattered_.emplace_back(slots.spare());
            scattered_.back().put(i % kLanes, round[i], slots);
        }
    }
}

std::vector<Edge> EdgeSolver::make_runs(std::span<const Edge> edges, const Slots& slots) {
    std::vector<Edge> rest;
    std::vector<Batch> runs;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> run_at;
    for (Edge edge : edges) {
        if (edge.a > edge.b) std::swap(edge.a, edge.b);
        const std::uint32_t lane = slots.of(edge.a) % kLanes;
        const std::uint32_t first_a = slots.of(edge.a) - lane;
        const std::uint32_t first_b = slots.of(edge.b) - lane;
        if (std::max(first_a, first_b) - std::min(first_a, first_b) < kLanes) {
            rest.push_back(edge);
            continue;
        }
        const auto [entry, is_new] = run_at.try_emplace({first_a, first_b}, runs.size());
        if (is_new) runs.emplace_back(slots.spare());
        Batch& run = runs[entry->second];
        run.first_a = first_a;
        run.first_b = first_b;
        run.put(lane, edge, slots);
    }
    // A run of one edge is slower than a lane of a scattered batch.
    std::erase_if(runs, [&](const Batch& run) {
        if (std::ranges::count(run.a, slots.spare()) < kLanes - 1) return false;
        const auto lane = std::ranges::min_element(run.a) - run.a.begin();
        rest.push_back({slots.particle_in(run.a[lane]), slots.particle_in(run.b[lane]),
                        std::sqrt(run.length_squared[lane]), run.compliance[lane]});
        return true;
    });
    const auto blocks_of = [](const Batch& run) {
        return std::array{run.first_a / kLanes, run.first_b / kLanes, (run.first_b + kLanes - 1) / kLanes};
    };
    for (const std::vector<Batch>& round : in_rounds(std::move(runs), slots.blocks + 1, blocks_of)) {
        runs_.insert(runs_.end(), round.begin(), round.end());
    }
    return rest;
}

void EdgeSolver::set_inverse_masses(std::span<const float> inverse_masses) {
    for (std::vector<Batch>* batches : {&runs_, &scattered_}) {
        for (Batch& batch : *batches) {
            for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
                batch.inverse_mass_a[lane] = inverse_masses[batch.a[lane]];
                batch.inverse_mass_b[lane] = inverse_masses[batch.b[lane]];
            }
        }
    }
}

void EdgeSolver::set_lengths(float length) {
    for (std::vector<Batch>* batches : {&runs_, &scattered_}) {
        for (Batch& batch : *batches) batch.length_squared = splat(length * length);
    }
}

template <bool kIsFirstPass>
inline Lanes EdgeSolver::Batch::next_pull(const LaneVector& apart, float inverse_seconds_squared, float relaxation) {
    // (d^2 - l^2) / (d^2 + l^2) is the strain to first order. It needs no root, and stays within 1 at any distance.
    constexpr float kBothPinned = 1e-6F;
    const Lanes squared = dots(apart, apart);
    const Lanes sum = squared + length_squared;
    const Lanes softness = compliance * inverse_seconds_squared;
    const Lanes resistance = sum * (inverse_mass_a + inverse_mass_b + softness + kBothPinned);
    if constexpr (kIsFirstPass) {
        pull = relaxation * (squared - length_squared) / resistance;
        return pull;
    } else {
        return (squared - length_squared - softness * pull * sum) / resistance;
    }
}

template <bool kIsFirstPass>
void EdgeSolver::solve(VectorView positions, float seconds, float relaxation) {
    const float inverse_seconds_squared = 1 / (seconds * seconds);
    for (Batch& batch : runs_) {
        const std::uint32_t first_a = batch.first_a;
        const std::uint32_t first_b = batch.first_b;
        const LaneVector a = positions.load(first_a);
        const LaneVector b = positions.load(first_b);
        const Lanes pull = batch.next_pull<kIsFirstPass>(b - a, inverse_seconds_squared, relaxation);
        const Lanes share_a = pull * batch.inverse_mass_a;
        const Lanes share_b = pull * batch.inverse_mass_b;
        positions.store(first_a, a + (b - a) * share_a);
        positions.store(first_b, b - (b - a) * share_b);
    }
    const auto gather = [positions](const std::array<std::uint32_t, kLanes>& at) {
        const auto axis = [&](const float* v) { return Lanes{v[at[0]], v[at[1]], v[at[2]], v[at[3]]}; };
        return LaneVector{axis(positions.x), axis(positions.y), axis(positions.z)};
    };
    const auto scatter = [positions](const std::array<std::uint32_t, kLanes>& at, const LaneVector& v) {
#pragma GCC unroll 4
        for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
            positions.set(at[lane], {v.x[lane], v.y[lane], v.z[lane]});
        }
    };
    for (Batch& batch : scattered_) {
        const LaneVector a = gather(batch.a);
        const LaneVector b = gather(batch.b);
        const Lanes pull = batch.next_pull<kIsFirstPass>(b - a, inverse_seconds_squared, relaxation);
        scatter(batch.a, a + (b - a) * (pull * batch.inverse_mass_a));
        scatter(batch.b, b - (b - a) * (pull * batch.inverse_mass_b));
    }
}

void EdgeSolver::begin_step(VectorView positions, float seconds, float relaxation) {
    solve<true>(positions, seconds, relaxation);
}

void EdgeSolver::finish_step(VectorView positions, float seconds) { solve<false>(positions, seconds, 1); }

}  // namespace crumple::client
