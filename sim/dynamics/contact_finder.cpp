#include "sim/dynamics/contact_finder.h"

namespace crumple::sim {

const std::vector<Pair*>& ContactFinder::find() {
    constexpr std::size_t kPairsPerTask = 64;
    do {
        list_awake_pairs();
        stage_.workers.for_ranges(pairs_.size(), kPairsPerTask, [this](std::size_t begin, std::size_t end, int thread) {
            for (std::size_t i = begin; i < end; ++i) {
                Pair& pair = *pairs_[i];
                stage_.narrowphases[thread].update(pair, step_);
                if (pair.manifolds.empty() && !pair.overlap_changed) pairs_[i] = nullptr;
            }
        });
    } while (sort_out());
    return pairs_;
}

void ContactFinder::list_awake_pairs() {
    pairs_.clear();
    for (const std::uint32_t slot : stage_.bodies.awake_slots()) {
        for (const Neighbour& neighbour : stage_.bodies.at(slot).neighbours) {
            if (neighbour.slot > slot || !stage_.bodies.sweep_of(neighbour.slot).is_awake) {
                pairs_.push_back(&stage_.broadphase.pair(neighbour.pair));
            }
        }
    }
}

bool ContactFinder::sort_out() {
    bool woke_any = false;
    std::size_t kept = 0;
    for (Pair* pair : pairs_) {
        if (pair == nullptr) continue;
        if (pair->overlap_changed) {
            pair->overlap_changed = false;
            stage_.broadphase.report_overlap(*pair);
            continue;
        }
        pairs_[kept++] = pair;
        for (const BodyId id : {pair->a, pair->b}) {
            const BodySweep& sweep = stage_.bodies.sweep_of(slot_of(id));
            if (sweep.is_awake || !sweep.is_dynamic) continue;
            stage_.wake(stage_.bodies[id]);
            woke_any = true;
        }
    }
    pairs_.resize(kept);
    return woke_any;
}

}  // namespace crumple::sim
