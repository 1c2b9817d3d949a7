#include "sim/breakables/break_queue.h"

#include <algorithm>
#include <limits>

#include "sim/math/assert.h"
#include "sim/math/hash.h"

namespace crumple::sim {
namespace {

std::uint64_t hash_of_order(const WaitingBreak& first, const WaitingBreak& second) {
    return hash_of(first.entity, first.group, second.entity, second.group);
}

}  // namespace

bool BreakQueue::has(EntityId entity) const {
    const auto found = keys_.lower_bound({entity, 0});
    return found != keys_.end() && found->first == entity;
}

void BreakQueue::push(WaitingBreak entry) {
    CRUMPLE_ASSERT(!has(entry.entity, entry.group));
    keys_.emplace(entry.entity, entry.group);
    hash_ += hash_of(entry) + (entries_.empty() ? 0 : hash_of_order(entries_.back(), entry));
    entries_.push_back(std::move(entry));
}

WaitingBreak BreakQueue::pop() {
    CRUMPLE_ASSERT(!entries_.empty());
    WaitingBreak entry = std::move(entries_.front());
    entries_.pop_front();
    keys_.erase({entry.entity, entry.group});
    hash_ -= hash_of(entry) + (entries_.empty() ? 0 : hash_of_order(entry, entries_.front()));
    return entry;
}

std::size_t BreakQueue::room(std::uint32_t cap) const {
    return cap == 0 ? std::numeric_limits<std::size_t>::max() : cap - std::min(cap, breaks_);
}

}  // namespace crumple::sim
