#include "sim/dynamics/contact_finder.h"

#include "sim/math/prefetch.h"

namespace crumple::sim {
namespace {

constexpr std::size_t kBodiesPerSearch = 32;

// Without a branch, since which pairs are kept is too hard to predict.
template <class Keep>
void keep_pairs(std::span<Pair* const> pairs, std::vector<Pair*>& kept, const Keep& keep) {
    kept.resize(pairs.size());
    std::size_t count = 0;
    for (Pair* pair : pairs) {
        kept[count] = pair;
        count += keep(*pair) ? 1 : 0;
    }
    kept.resize(count);
}

}  // namespace

std::span<const TouchingPair> ContactFinder::find() {
    std::span<Findings> found;
    do {
        const std::span<const std::uint32_t> awake = stage_.bodies.awake_slots();
        const std::size_t tasks = (awake.size() + kBodiesPerSearch - 1) / kBodiesPerSearch;
        if (findings_.size() < tasks) findings_.resize(tasks);
        found = std::span(findings_).first(tasks);
        stage_.workers.for_ranges(tasks, 1, [&](std::size_t begin, std::size_t end, int thread) {
            for (std::size_t task = begin; task < end; ++task) {
                const std::span<const std::uint32_t> rest = awake.subspan(task * kBodiesPerSearch);
                list_pairs(rest.first(std::min(rest.size(), kBodiesPerSearch)), benches_[thread]);
                update_pairs(benches_[thread], stage_.narrowphases[thread]);
                note_results(benches_[thread], found[task]);
            }
        });
    } while (act_on_news(found));

    touching_.clear();
    for (const Findings& findings : found)
        touching_.insert(touching_.end(), findings.touching.begin(), findings.touching.end());
    return touching_;
}

void ContactFinder::list_pairs(std::span<const std::uint32_t> slots, Bench& bench) const {
    std::size_t most = 0;
    for (const std::uint32_t slot : slots) {
        const std::vector<Neighbour>& neighbours = stage_.bodies.at(slot).neighbours;
        prefetch(neighbours.data());
        most += neighbours.size();
    }
    bench.pairs.resize(most);
    std::size_t count = 0;
    for (const std::uint32_t slot : slots) {
        for (const Neighbour& neighbour : stage_.bodies.at(slot).neighbours) {
            // A pair of two awake bodies belongs to the one with the lower slot.
            bool is_own = !stage_.bodies.sweep_of(neighbour.slot).is_awake;
            is_own |= neighbour.slot > slot;
            bench.pairs[count] = &stage_.broadphase.pair(neighbour.pair);
            count += is_own ? 1 : 0;
        }
    }
    bench.pairs.resize(count);
    for (const Pair* pair : bench.pairs) prefetch(pair);
}

void ContactFinder::update_pairs(Bench& bench, Narrowphase& narrowphase) const {
    const BodyStore& bodies = stage_.bodies;
    keep_pairs(bench.pairs, bench.stale, [&](const Pair& pair) { return narrowphase.is_stale(pair, step_); });
    for (Pair* pair : bench.stale) {
        pair->collided_in_step = step_;
        prefetch(&pair->hints);
        prefetch(&bodies[pair->a], sizeof(Body));
        prefetch(&bodies[pair->b], sizeof(Body));
    }
    keep_pairs(bench.stale, bench.stale, [&](Pair& pair) { return !narrowphase.renew(pair); });
    for (const Pair* pair : bench.stale) {
        for (const BodyId id : {pair->a, pair->b}) bodies[id].shape->prefetch_core();
        if (!pair->manifolds.empty()) prefetch(pair->manifolds.data(), sizeof(Manifold));
    }
    for (Pair* pair : bench.stale) narrowphase.collide_again(*pair);
}

void ContactFinder::note_results(const Bench& bench, Findings& findings) const {
    const auto sleeps = [this](std::uint32_t slot) {
        const BodySweep& sweep = stage_.bodies.sweep_of(slot);
        return sweep.is_dynamic && !sweep.is_awake;
    };
    findings.touching.clear();
    findings.news.clear();
    for (Pair* pair : bench.pairs) {
        if (pair->overlap_changed) findings.news.push_back(pair);
        if (pair->manifolds.empty()) continue;
        pair->gives_way = false;
        findings.touching.push_back({pair, pair->manifolds, slot_of(pair->a), slot_of(pair->b), pair->was_hit});
        if (sleeps(slot_of(pair->a)) || sleeps(slot_of(pair->b))) findings.news.push_back(pair);
    }
}

bool ContactFinder::act_on_news(std::span<const Findings> all) {
    bool woke_any = false;
    for (const Findings& findings : all) {
        for (Pair* pair : findings.news) {
            if (std::exchange(pair->overlap_changed, false)) {
                stage_.broadphase.report_overlap(*pair);
                continue;
            }
            stage_.wake(stage_.bodies[pair->a]);
            stage_.wake(stage_.bodies[pair->b]);
            woke_any = true;
        }
    }
    return woke_any;
}

}  // namespace crumple::sim
