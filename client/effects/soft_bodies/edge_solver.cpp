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

EdgeSolver::EdgeSolver(std::span<const Edge> edges, const Slots& slots, const ParticleKernels& kernels)
    : kernels_(&kernels) {
    const auto ends = [](const Edge& edge) { return std::array{edge.a, edge.b}; };
    for (const std::vector<Edge>& round : in_rounds(make_runs(edges, slots), slots.particles, ends)) {
        for (std::uint32_t i = 0; i < round.size(); ++i) {
            if (i % EdgeBatch::kEdges == 0) add_batch(slots);
            put(i % EdgeBatch::kEdges, round[i], slots);
        }
    }
}

void EdgeSolver::add_batch(const Slots& slots) {
    batches_.emplace_back().length_squared.fill(1);
    EdgeEnds& ends = ends_.emplace_back();
    ends.a.fill(slots.spare());
    ends.b.fill(slots.spare());
}

void EdgeSolver::put(std::uint32_t lane, const Edge& edge, const Slots& slots) {
    ends_.back().a[lane] = slots.of(edge.a);
    ends_.back().b[lane] = slots.of(edge.b);
    batches_.back().length_squared[lane] = edge.length * edge.length;
    batches_.back().compliance[lane] = edge.compliance;
}

std::vector<Edge> EdgeSolver::make_runs(std::span<const Edge> edges, const Slots& slots) {
    std::vector<Edge> rest;
    std::vector<Run> runs;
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
        if (is_new) runs.push_back({first_a, first_b});
        runs[entry->second].edges[lane] = edge;
    }
    // A run of one edge is slower than a lane of a scattered batch.
    std::erase_if(runs, [&](const Run& run) {
        if (std::cmp_less(std::ranges::count(run.edges, 0.0F, &Edge::length), kLanes - 1)) return false;
        rest.push_back(std::ranges::max(run.edges, {}, &Edge::length));
        return true;
    });
    const auto blocks_of = [](const Run& run) {
        return std::array{run.first_a / kLanes, run.first_b / kLanes, (run.first_b + kLanes - 1) / kLanes};
    };
    for (const std::vector<Run>& round : in_rounds(std::move(runs), slots.blocks + 1, blocks_of)) {
        for (std::uint32_t i = 0; i < round.size(); ++i) {
            const std::uint32_t half = i % 2;
            if (half == 0) {
                add_batch(slots);
                runs_.push_back({{slots.spare(), slots.spare()}, {slots.spare(), slots.spare()}});
            }
            runs_.back().a[half] = round[i].first_a;
            runs_.back().b[half] = round[i].first_b;
            for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
                if (round[i].edges[lane].length > 0) put(half * kLanes + lane, round[i].edges[lane], slots);
            }
        }
    }
    return rest;
}

void EdgeSolver::set_inverse_masses(std::span<const float> inverse_masses) {
    for (std::size_t i = 0; i < batches_.size(); ++i) {
        for (std::uint32_t lane = 0; lane < EdgeBatch::kEdges; ++lane) {
            batches_[i].inverse_mass_a[lane] = inverse_masses[ends_[i].a[lane]];
            batches_[i].inverse_mass_b[lane] = inverse_masses[ends_[i].b[lane]];
        }
    }
}

void EdgeSolver::set_lengths(float length) {
    for (EdgeBatch& batch : batches_) batch.length_squared.fill(length * length);
}

EdgePass EdgeSolver::pass(VectorView positions, float seconds, float relaxation) {
    return {positions, batches_.data(), runs_, std::span(ends_).subspan(runs_.size()), 1 / (seconds * seconds),
            relaxation};
}

void EdgeSolver::begin_step(VectorView positions, float seconds, float relaxation) {
    kernels_->begin_edges(pass(positions, seconds, relaxation));
}

void EdgeSolver::finish_step(VectorView positions, float seconds) {
    kernels_->finish_edges(pass(positions, seconds, 1));
}

}  // namespace crumple::client
