#pragma once

#include <deque>
#include <set>

#include "sim/breakables/breakable_state.h"

namespace crumple::sim {

/// Counts a tick's breaks against the cap, and keeps those that are over it in order.
class BreakQueue {
public:
    const std::deque<WaitingBreak>& entries() const { return entries_; }
    bool has(EntityId entity) const;
    bool has(EntityId entity, GroupIndex group) const { return keys_.contains({entity, group}); }
    /// For a part that is not there yet.
    void push(WaitingBreak entry);
    WaitingBreak pop();
    /// 0 while it is empty.
    std::uint64_t hash() const { return hash_; }

    /// How many more parts may come off in this tick. A cap of 0 is none.
    std::size_t room(std::uint32_t cap) const;
    void count_break() { ++breaks_; }
    void end_tick() { breaks_ = 0; }

private:
    std::deque<WaitingBreak> entries_;
    std::set<std::pair<EntityId, GroupIndex>> keys_;
    /// The sum over the entries, and over each two that follow one another.
    std::uint64_t hash_ = 0;
    std::uint32_t breaks_ = 0;
};

}  // namespace crumple::sim
