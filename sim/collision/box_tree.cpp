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

void BoxTree::build(std::span<const Aabb> boxes, std::span<std::uint32_t> items) {
    CRUMPLE_ASSERT(!items.empty());
    const auto doubled_centre = [&](std::uint32_t item) { return boxes[item].low + boxes[item].high; };
    Aabb bounds = boxes[items.front()];
    Aabb centres{doubled_centre(items.front()), doubled_centre(items.front())};
    for (const std::uint32_t item : items) {
        bounds = bounds.merged(boxes[item]);
        centres = centres.including(doubled_centre(item));
    }
    Node node{.after = static_cast<std::uint32_t>(nodes_.size() + 2 * items.size() - 1), .item = items.front()};
    for (int axis = 0; axis < 3; ++axis) {
        node.low[axis] = saturate<std::int32_t>(bounds.low[axis].raw >> kStepBits);
        node.high[axis] = saturate<std::int32_t>(-(-bounds.high[axis].raw >> kStepBits));
    }
    nodes_.push_back(node);
    if (items.size() == 1) return;

    const Offset spread = centres.size();
    const int axis = spread.x >= spread.y && spread.x >= spread.z ? 0 : spread.y >= spread.z ? 1 : 2;
    std::ranges::sort(items, {}, [&](std::uint32_t item) { return std::pair{doubled_centre(item)[axis], item}; });
    build(boxes, items.first(items.size() / 2));
    build(boxes, items.subspan(items.size() / 2));
}

}  // namespace crumple::sim
