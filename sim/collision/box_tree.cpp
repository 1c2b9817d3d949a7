#include "sim/collision/box_tree.h"

#include <algorithm>
#include <numeric>

#include "sim/math/assert.h"

namespace crumple::sim {

BoxTree::BoxTree(std::span<const Aabb> boxes) {
    if (boxes.empty()) return;
    std::vector<std::uint32_t> items(boxes.size());
    std::iota(items.begin(), items.end(), 0);
    nodes_.reserve(2 * boxes.size() - 1);
    build(boxes, items);
    CRUMPLE_ASSERT(nodes_.size() == 2 * boxes.size() - 1);
}

BoxTree::Node BoxTree::node_around(const Aabb& bounds) {
    Node node{};
    for (int axis = 0; axis < 3; ++axis) {
        node.low[axis] = saturate<std::int32_t>(bounds.low[axis].raw >> kStepBits);
        node.high[axis] = saturate<std::int32_t>(-(-bounds.high[axis].raw >> kStepBits));
    }
    return node;
}

void BoxTree::list_overlapping(const Aabb& region, std::vector<std::uint32_t>& found) const {
    const Node wanted = node_around(region);
    const auto count = static_cast<std::uint32_t>(nodes_.size());
    for (std::uint32_t at = 0; at < count;) {
        const Node& node = nodes_[at];
        // Which comparison fails is too hard to predict for a branch on each.
        bool overlaps = true;
        for (int axis = 0; axis < 3; ++axis) {
            overlaps &= node.low[axis] <= wanted.high[axis];
            overlaps &= wanted.low[axis] <= node.high[axis];
        }
        if (overlaps && node.after == at + 1) found.push_back(node.item);
        at = overlaps ? at + 1 : node.after;
    }
}

void BoxTree::build(std::span<const Aabb> boxes, std::span<std::uint32_t> items) {
    CRUMPLE_ASSERT(!items.empty());
    const auto doubled_centre = [&](std::uint32_t item) { return boxes[item].low + boxes[item].high; };
    Aabb bounds = boxes[items.front()];
    Aabb centres{doubled_centre(items.front()), doubled_centre(items.front())};
    for (const std::uint32_t item : items) {
        bounds = bounds.merged(boxes[item]);
        centres = centres.including(doubled_centre(item));
    }
    Node node = node_around(bounds);
    node.after = static_cast<std::uint32_t>(nodes_.size() + 2 * items.size() - 1);
    node.item = items.front();
    nodes_.push_back(node);
    if (items.size() == 1) return;

    const Offset spread = centres.size();
    const int axis = spread.x >= spread.y && spread.x >= spread.z ? 0 : spread.y >= spread.z ? 1 : 2;
    std::ranges::sort(items, {}, [&](std::uint32_t item) { return std::pair{doubled_centre(item)[axis], item}; });
    build(boxes, items.first(items.size() / 2));
    build(boxes, items.subspan(items.size() / 2));
}

}  // namespace crumple::sim
