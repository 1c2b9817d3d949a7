#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/dynamics/stage.h"

namespace crumple::sim {

/// Brings the pairs of the awake bodies up to date, and wakes what they touch.
class ContactFinder {
public:
    explicit ContactFinder(Stage& stage) : stage_(stage), benches_(stage.workers.threads()) {}

    void begin_step() { ++step_; }

    /// In an order that depends only on the bodies' slots.
    std::span<const TouchingPair> find();

private:
    /// What one task has found.
    struct alignas(64) Findings {
        std::vector<TouchingPair> touching;
        /// Sensors' pairs that have changed, and pairs that touch a body which sleeps.
        std::vector<Pair*> news;
    };

    /// One thread's lists. A task takes its pairs through each part of the work together, so that the memory for a
    /// part can be fetched for all of them at once.
    struct alignas(64) Bench {
        std::vector<Pair*> pairs;
        std::vector<Pair*> stale;
    };

    void list_pairs(std::span<const std::uint32_t> slots, Bench& bench) const;
    void update_pairs(Bench& bench, Narrowphase& narrowphase) const;
    void note_results(const Bench& bench, Findings& findings) const;
    /// Returns whether it woke any body.
    bool act_on_news(std::span<const Findings> all);

    Stage& stage_;
    std::uint64_t step_ = 0;
    std::vector<Bench> benches_;
    std::vector<Findings> findings_;
    std::vector<TouchingPair> touching_;
};

}  // namespace crumple::sim
