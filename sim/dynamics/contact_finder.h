#pragma once

#include <cstdint>
#include <vector>

#include "sim/dynamics/stage.h"

namespace crumple::sim {

/// Brings the pairs of the awake bodies up to date, and wakes what they touch.
class ContactFinder {
public:
    explicit ContactFinder(Stage& stage) : stage_(stage) {}

    void begin_step() { ++step_; }

    /// The pairs that have manifolds, in an order that depends only on the bodies' slots.
    const std::vector<Pair*>& find();

private:
    void list_awake_pairs();
    /// Returns whether it woke any body.
    bool sort_out();

    Stage& stage_;
    std::uint64_t step_ = 0;
    std::vector<Pair*> pairs_;
};

}  // namespace crumple::sim
