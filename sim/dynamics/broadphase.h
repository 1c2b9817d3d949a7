#pragma once

#include <cstdint>
#include <vector>

#include "sim/dynamics/body_store.h"
#include "sim/dynamics/execution.h"
#include "sim/dynamics/pair.h"
#include "sim/dynamics/proxy_tree.h"
#include "sim/dynamics/step_report.h"
#include "sim/math/assert.h"
#include "sim/math/limits.h"

namespace crumple::sim {

/// Keeps one Pair for every two bodies that may meet and whose proxy boxes overlap, and no others. For two fast bodies,
/// their PathBoxes must overlap too.
class Broadphase {
public:
    Broadphase(BodyStore& bodies, Supervisor* supervisor) : bodies_(bodies), supervisor_(supervisor) {}

    /// Enters the body with its proxy box. One that is there already may only have changed that box.
    void place(Body& body);
    /// place() in three parts, for many bodies that are not static: move them all, find what each overlaps, on any
    /// thread, and then bring each one's pairs up to date. What is found is appended, in order of slot.
    void move_proxy(Body& body);
    void find_overlapping(const Body& body, std::vector<std::uint32_t>& slots) const;
    void update_pairs(Body& body, std::span<const std::uint32_t> overlapping);
    void remove(Body& body);
    /// Removes its pairs, but for those with sensors.
    void part_from_solids(Body& body);
    /// Enters every body of the store, and these pairs. Throws InputError for a pair that cannot exist.
    void restore(const std::vector<Pair>& pairs);
    std::vector<Pair> save() const;
    /// New pairs are not made while it is.
    bool is_full() const { return pairs_.size() - free_pairs_.size() >= limits::kPairs; }

    Pair& pair(std::uint32_t index) {
        CRUMPLE_ASSERT(index < pairs_.size());
        return pairs_[index];
    }
    const Pair& pair(std::uint32_t index) const {
        CRUMPLE_ASSERT(index < pairs_.size());
        return pairs_[index];
    }
    Pair* find_pair(const Body& first, const Body& second);
    /// For any body, in order of the other's slot.
    std::vector<Neighbour> neighbours_of(const Body& body) const;

    /// Calls visit(slot), in no fixed order, for each body whose proxy box passes test(box).
    template <class Test, class Visit>
    void search(Test&& test, Visit&& visit) const {
        static_tree_.search(test, visit);
        search_moving(test, visit);
    }

    /// Notes that a sensor's pair has changed its `overlapping`.
    void report_overlap(const Pair& pair);
    std::vector<SensorChange>& sensor_changes() { return sensor_changes_; }

    void check_invariants() const;

private:
    template <class Test, class Visit>
    void search_moving(Test&& test, Visit&& visit) const {
        moving_tree_.search(test, visit);
        fast_tree_.search([&](const PathBox& path) { return test(path.swept()); }, visit);
    }
    void insert_proxy(Body& body);
    void erase_proxy(Body& body);
    void add_pair(Body& first, Body& second);
    void remove_pair(std::uint32_t index);
    void check_pair(const Body& body, const Neighbour& neighbour) const;

    BodyStore& bodies_;
    Supervisor* supervisor_;
    ProxyTree<GridBox> static_tree_;
    ProxyTree<GridBox> moving_tree_;
    ProxyTree<PathBox> fast_tree_;
    std::vector<Pair> pairs_;
    std::vector<std::uint32_t> free_pairs_;
    std::vector<SensorChange> sensor_changes_;
    std::vector<std::uint32_t> found_;
};

}  // namespace crumple::sim
