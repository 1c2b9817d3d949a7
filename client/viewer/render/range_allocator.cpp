#include "client/viewer/render/range_allocator.h"

#include <iterator>

namespace crumple::viewer {

Range RangeAllocator::take(std::size_t count) {
    const auto wanted = static_cast<std::uint32_t>(count);
    if (wanted == 0) return {};
    const auto fit = gaps_by_size_.lower_bound({wanted, 0});
    if (fit == gaps_by_size_.end()) return {std::exchange(end_, end_ + wanted), wanted};
    const Range gap = remove_gap(gaps_.find(fit->second));
    if (gap.count > wanted) add_gap({gap.first + wanted, gap.count - wanted});
    return {gap.first, wanted};
}

void RangeAllocator::give_back(Range range) {
    if (range.count == 0) return;
    if (const auto after = gaps_.find(range.first + range.count); after != gaps_.end()) {
        range.count += remove_gap(after).count;
    }
    if (const auto later = gaps_.lower_bound(range.first); later != gaps_.begin()) {
        if (const auto before = std::prev(later); before->first + before->second == range.first) {
            const Range gap = remove_gap(before);
            range = {gap.first, gap.count + range.count};
        }
    }
    if (range.first + range.count == end_) {
        end_ = range.first;
    } else {
        add_gap(range);
    }
}

void RangeAllocator::add_gap(Range gap) {
    gaps_.emplace(gap.first, gap.count);
    gaps_by_size_.emplace(gap.count, gap.first);
}

Range RangeAllocator::remove_gap(Gaps::iterator gap) {
    const Range range{gap->first, gap->second};
    gaps_by_size_.erase({range.count, range.first});
    gaps_.erase(gap);
    return range;
}

}  // namespace crumple::viewer
