#include "sim/collision/box_tree.h"

#include <algorithm>
#include <numeric>

#include "sim/math/prefetch.h"

namespace crumple::sim {
namespace {

// Puts the `count` items that lie lowest along the axis of the greatest spread first.
void divide_items(std::span<const Aabb> boxes, std::span<std::uint32_t> items, std::size_t count) {
    if (count == 0 || count >= items.size()) return;
    const auto doubled_centre = [&](std::uint32_t item) { return boxes[item].low + boxes[item].high; };
    Aabb centres{doubled_centre(items.front()), doubled_centre(items.front())};
    for (const std::uint32_t item : items) centres = centres.including(doubled_centre(item));
    const Offset spread = centres.size();
    const int axis = spread.x >= spread.y && spread.x >= spread.z ? 0 : spread.y >= spread.z ? 1 : 2;
    std::ranges::sort(items, {}, [&](std::uint32_t item) { return std::pair{doubled_centre(item)[axis], item}; });
}

constexpr std::int32_t rounded_down(Length value, int bits) { return saturate<std::int32_t>(value.raw >> bits); }

}  // namespace

BoxTree::BoxTree(std::span<const Aabb> boxes) {
    if (boxes.empty()) return;
    std::vector<std::uint32_t> items(boxes.size());
    std::iota(items.begin(), items.end(), 0);
    build(boxes, items);
    nodes_.shrink_to_fit();
}

Aabb BoxTree::build(std::span<const Aabb> boxes, std::span<std::uint32_t> items) {
    CRUMPLE_ASSERT(!items.empty());
    // Shares are whole numbers of full nodes, so that few of the lowest nodes have unused branches.
    const std::size_t unit = items.size() <= kBranches ? 1 : kBranches;
    const std::size_t units = (items.size() + unit - 1) / unit;
    std::array<std::size_t, kBranches + 1> starts{};
    for (std::size_t branch = 1; branch <= kBranches; ++branch)
        starts[branch] = std::min((units * branch + kBranches - 1) / kBranches * unit, items.size());
    divide_items(boxes, items, starts[2]);
    divide_items(boxes, items.first(starts[2]), starts[1]);
    divide_items(boxes, items.subspan(starts[2]), starts[3] - starts[2]);

    const std::size_t index = nodes_.size();
    Node node{};
    for (int axis = 0; axis < 3; ++axis) {
        node.low[axis].fill(std::numeric_limits<std::int32_t>::max());
        node.high[axis].fill(std::numeric_limits<std::int32_t>::min());
    }
    nodes_.push_back(node);
    Aabb whole = boxes[items.front()];
    std::size_t used = 0;
    for (std::size_t branch = 0; branch < kBranches; ++branch) {
        const std::span<std::uint32_t> share = items.subspan(starts[branch], starts[branch + 1] - starts[branch]);
        if (share.empty()) continue;
        node.branches[used] = share.size() == 1 ? kItem + share.front() : static_cast<std::uint32_t>(nodes_.size());
        const Aabb bounds = share.size() == 1 ? boxes[share.front()] : build(boxes, share);
        for (int axis = 0; axis < 3; ++axis) {
            node.low[axis][used] = rounded_down(bounds.low[axis], kStepBits);
            node.high[axis][used] = -rounded_down(-bounds.high[axis], kStepBits);
        }
        whole = whole.merged(bounds);
        ++used;
    }
    nodes_[index] = node;
    return whole;
}

void BoxTree::list_overlapping(const Aabb& region, std::vector<std::uint32_t>& found) const {
    if (nodes_.empty()) return;
    std::array<std::int32_t, 3> low{}, high{};
    for (int axis = 0; axis < 3; ++axis) {
        low[axis] = rounded_down(region.low[axis], kStepBits);
        high[axis] = -rounded_down(-region.high[axis], kStepBits);
    }
    // Each level leaves at most three branches waiting, and 4^16 is more items than there can be.
    std::array<std::uint32_t, 16 * kBranches> pending;
    std::size_t count = 0;
    pending[count++] = 0;
    while (count > 0) {
        const std::uint32_t at = pending[--count];
        if (at >= kItem) {
            found.push_back(at - kItem);
            continue;
        }
        // Which comparison fails is too hard to predict for a branch on each.
        const Node& node = nodes_[at];
        std::array<std::int32_t, kBranches> is_apart{};
        for (int axis = 0; axis < 3; ++axis) {
#pragma GCC unroll 1
            for (std::size_t branch = 0; branch < kBranches; ++branch)
                is_apart[branch] |=
                    (node.low[axis][branch] > high[axis] ? 1 : 0) | (low[axis] > node.high[axis][branch] ? 1 : 0);
        }
        for (std::size_t branch = kBranches; branch-- > 0;) {
            pending[count] = node.branches[branch];
            count += 1 - is_apart[branch];
            const bool is_next = is_apart[branch] == 0 && node.branches[branch] < kItem;
            prefetch(&nodes_[is_next ? node.branches[branch] : at], sizeof(Node));
        }
    }
}

}  // namespace crumple::sim
