#include "sim/dynamics/contact_finder.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "sim/math/assert.h"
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
    std::span<TaskResult> found;
    has_woken_rubble_ = false;
    do {
        const std::span<const std::uint32_t> awake = manager_.bodies.awake_slots();
        CRUMPLE_ASSERT(std::is_sorted(awake.begin(), awake.end()));
        const std::size_t tasks = (awake.size() + kBodiesPerSearch - 1) / kBodiesPerSearch;
        if (results_.size() < tasks) results_.resize(tasks);
        found = std::span(results_).first(tasks);
        manager_.workers.for_ranges(tasks, 1, [&](std::size_t begin, std::size_t end, int thread) {
            for (std::size_t task = begin; task < end; ++task) {
                const std::span<const std::uint32_t> rest = awake.subspan(task * kBodiesPerSearch);
                const std::span<const std::uint32_t> slots = rest.first(std::min(rest.size(), kBodiesPerSearch));
                list_pairs(slots, scratch_[thread]);
                update_pairs(scratch_[thread], manager_.narrowphases[thread]);
                note_results(slots, scratch_[thread], found[task]);
            }
        });
    } while (act_on_changes(found));

    touching_.clear();
    entangled_.clear();
    for (const TaskResult& result : found) {
        touching_.insert(touching_.end(), result.touching.begin(), result.touching.end());
        entangled_.insert(entangled_.end(), result.entangled.begin(), result.entangled.end());
    }
    return touching_;
}

bool ContactFinder::sleeps(BodyId id) const {
    const BodySweep& sweep = manager_.bodies.sweep_of(slot_of(id));
    return sweep.is_dynamic && !sweep.is_awake;
}

void ContactFinder::list_pairs(std::span<const std::uint32_t> slots, Scratch& scratch) const {
    std::size_t most = 0;
    for (const std::uint32_t slot : slots) {
        const std::vector<Neighbour>& neighbours = manager_.bodies.at(slot).neighbours;
        prefetch(neighbours.data());
        most += neighbours.size();
    }
    scratch.pairs.resize(most);
    std::size_t count = 0;
    for (const std::uint32_t slot : slots) {
        for (const Neighbour& neighbour : manager_.bodies.at(slot).neighbours) {
            // A pair of two awake bodies belongs to the one with the lower slot.
            bool is_own = !manager_.bodies.sweep_of(neighbour.slot).is_awake;
            is_own |= neighbour.slot > slot;
            scratch.pairs[count] = &manager_.broadphase.pair(neighbour.pair);
            count += is_own ? 1 : 0;
        }
    }
    CRUMPLE_ASSERT(count <= most);
    scratch.pairs.resize(count);
    for (const Pair* pair : scratch.pairs) prefetch(pair);
}

void ContactFinder::update_pairs(Scratch& scratch, Narrowphase& narrowphase) const {
    const BodyStore& bodies = manager_.bodies;
    keep_pairs(scratch.pairs, scratch.stale, [&](const Pair& pair) { return narrowphase.is_stale(pair, step_); });
    for (Pair* pair : scratch.stale) {
        pair->collided_in_step = step_;
        prefetch(&pair->found_in);
        prefetch(&bodies[pair->a], sizeof(Body));
        prefetch(&bodies[pair->b], sizeof(Body));
    }
    keep_pairs(scratch.stale, scratch.stale, [&](Pair& pair) { return narrowphase.needs_shapes(pair); });
    keep_pairs(scratch.stale, scratch.with_sleeper,
               [&](const Pair& pair) { return !pair.manifolds.empty() && (sleeps(pair.a) || sleeps(pair.b)); });
    // Each of these leads to the next, so each is fetched for all the pairs before any is read.
    const auto for_shapes = [&](const Pair& pair, const auto& visit) {
        visit(*bodies[pair.a].shape);
        visit(*bodies[pair.b].shape);
    };
    for (Pair* pair : scratch.stale) {
        pair->is_due = true;
        prefetch(&pair->hints);
        if (!pair->manifolds.empty()) prefetch(pair->manifolds.data(), sizeof(Manifold));
        for_shapes(*pair, [](const Shape& shape) { prefetch(&shape, 2 * kCacheLineBytes); });
    }
    for (const Pair* pair : scratch.stale) for_shapes(*pair, [](const Shape& shape) { shape.prefetch_core(); });
    constexpr std::size_t kAhead = 2;
    for (std::size_t index = 0; index < scratch.stale.size() + kAhead; ++index) {
        if (index < scratch.stale.size())
            for_shapes(*scratch.stale[index], [](const Shape& shape) { shape.prefetch_features(); });
        if (index >= kAhead && scratch.stale[index - kAhead]->is_due)
            collide_again(*scratch.stale[index - kAhead], scratch, narrowphase);
    }
}

// All that stands still around a body is one level, with no seams. Its pairs with the body all belong to this task.
void ContactFinder::collide_again(Pair& pair, Scratch& scratch, Narrowphase& narrowphase) const {
    const BodyStore& bodies = manager_.bodies;
    const auto is_level = [&](std::uint32_t slot) {
        return !bodies.sweep_of(slot).is_awake && !bodies.sweep_of(slot).is_dynamic && !bodies.at(slot).traits.sensor;
    };
    const bool a_is_level = is_level(slot_of(pair.a));
    const Body& mover = bodies[a_is_level || !is_level(slot_of(pair.b)) ? pair.b : pair.a];
    scratch.with_level.clear();
    if (!mover.traits.sensor && (a_is_level || mover.id == pair.a)) {
        for (const Neighbour& neighbour : mover.neighbours) {
            if (!is_level(neighbour.slot)) continue;
            Pair& other = manager_.broadphase.pair(neighbour.pair);
            if (other.is_due || !other.manifolds.empty()) scratch.with_level.push_back(&other);
        }
    } else {
        scratch.with_level.push_back(&pair);
    }
    narrowphase.collide_again(mover, scratch.with_level);
}

void ContactFinder::note_results(std::span<const std::uint32_t> slots, const Scratch& scratch,
                                 TaskResult& result) const {
    result.touching.clear();
    result.changed.clear();
    result.entangled.clear();
    result.meets_sleeping_rubble = std::ranges::any_of(slots, [&](std::uint32_t slot) {
        return std::ranges::any_of(manager_.bodies.at(slot).links,
                                   [&](const Link& link) { return sleeps(link.other); });
    });
    // What has crept away may have held the other up.
    std::ranges::copy_if(scratch.with_sleeper, std::back_inserter(result.changed),
                         [](const Pair* pair) { return pair->manifolds.empty(); });
    for (Pair* pair : scratch.pairs) {
        if (pair->overlap_changed) result.changed.push_back(pair);
        if (pair->manifolds.empty()) continue;
        pair->gives_way = false;
        if (pair->depth_to_ease > Pair::kMayBeEntangled) result.entangled.push_back(pair);
        result.touching.push_back({pair, pair->manifolds, slot_of(pair->a), slot_of(pair->b), pair->was_hit});
        const bool a_sleeps = sleeps(pair->a);
        if (!a_sleeps && !sleeps(pair->b)) continue;
        if (manager_.bodies[a_sleeps ? pair->a : pair->b].traits.rubble &&
            pair->depth_to_ease <= Pair::kMayBeEntangled) {
            result.meets_sleeping_rubble = true;
        } else {
            result.changed.push_back(pair);
        }
    }
}

bool ContactFinder::act_on_changes(std::span<const TaskResult> all) {
    bool woke_any = false;
    for (const TaskResult& result : all) {
        for (Pair* pair : result.changed) {
            if (std::exchange(pair->overlap_changed, false)) {
                manager_.broadphase.report_overlap(*pair);
                continue;
            }
            manager_.wake(manager_.bodies[pair->a]);
            manager_.wake(manager_.bodies[pair->b]);
            woke_any = true;
        }
    }
    if (woke_any) has_woken_rubble_ = false;
    // What is woken here does not move yet, so it disturbs no more.
    if (std::ranges::any_of(all, &TaskResult::meets_sleeping_rubble) && !std::exchange(has_woken_rubble_, true))
        woke_any = rubble_.wake_disturbed() || woke_any;
    return woke_any;
}

}  // namespace crumple::sim
