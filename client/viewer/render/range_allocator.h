#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>

namespace crumple::viewer {

struct Range {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
};

/// Hands out runs of a buffer: the smallest gap that fits, or else what follows the last.
class RangeAllocator {
public:
    Range take(std::size_t count);
    void give_back(Range range);
    /// Nothing from here on is in use.
    std::uint32_t end() const { return end_; }

private:
    using Gaps = std::map<std::uint32_t, std::uint32_t>;

    void add_gap(Range gap);
    Range remove_gap(Gaps::iterator gap);

    /// Counts by first, and the same as (count, first).
    Gaps gaps_;
    std::set<std::pair<std::uint32_t, std::uint32_t>> gaps_by_size_;
    std::uint32_t end_ = 0;
};

}  // namespace crumple::viewer
