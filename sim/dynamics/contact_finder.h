#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/dynamics/rubble.h"

namespace crumple::sim {

/// Brings the pairs of the awake bodies up to date, and wakes what they touch.
class ContactFinder {
public:
    explicit ContactFinder(BodyManager& manager) : manager_(manager), scratch_(manager.workers.threads()) {}

    void begin_step() { ++step_; }

    /// In an order that depends only on the bodies' slots.
    std::span<const TouchingPair> find();
    /// Those of the last search's pairs that have a depth to ease.
    std::span<Pair* const> entangled() const { return entangled_; }

private:
    /// What one task has found.
    struct alignas(64) TaskResult {
        std::vector<TouchingPair> touching;
        /// Sensors' pairs that have changed, and pairs that touch a body which sleeps and must wake.
        std::vector<Pair*> changed;
        bool meets_sleeping_rubble = false;
        std::vector<Pair*> entangled;
    };

    /// One thread's lists. A task takes its pairs through each part of the work together, so that the memory for a
    /// part can be fetched for all of them at once.
    struct alignas(64) Scratch {
        std::vector<Pair*> pairs;
        std::vector<Pair*> stale;
        std::vector<Pair*> with_level;
        /// The stale ones that touched a body which sleeps.
        std::vector<Pair*> with_sleeper;
    };

    bool sleeps(BodyId id) const;
    void list_pairs(std::span<const std::uint32_t> slots, Scratch& scratch) const;
    void update_pairs(Scratch& scratch, Narrowphase& narrowphase) const;
    void collide_again(Pair& pair, Scratch& scratch, Narrowphase& narrowphase) const;
    void note_results(std::span<const std::uint32_t> slots, const Scratch& scratch, TaskResult& result) const;
    /// Returns whether it woke any body.
    bool act_on_changes(std::span<const TaskResult> all);

    BodyManager& manager_;
    RubbleWaker rubble_{manager_};
    /// Since the last time that anything else woke.
    bool has_woken_rubble_ = false;
    std::uint64_t step_ = 0;
    std::vector<Scratch> scratch_;
    std::vector<TaskResult> results_;
    std::vector<TouchingPair> touching_;
    std::vector<Pair*> entangled_;
};

}  // namespace crumple::sim
