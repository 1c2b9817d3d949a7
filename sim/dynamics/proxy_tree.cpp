#include "sim/dynamics/proxy_tree.h"

#include <cstdlib>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// Half the surface area, in square millimetres or so: the chance that a search has to look inside.
std::int64_t cost_of(const GridBox& box) {
    // Each size is then under 2^30, so the sum is under 2^62.
    CRUMPLE_ASSERT(box.low[0] <= box.high[0] && box.low[1] <= box.high[1] && box.low[2] <= box.high[2]);
    const auto size = [&](int axis) { return (std::int64_t{box.high[axis]} - box.low[axis]) >> 2; };
    return size(0) * size(1) + size(1) * size(2) + size(2) * size(0);
}

std::int64_t distance_between(const GridBox& a, const GridBox& b) {
    std::int64_t sum = 0;
    for (int axis = 0; axis < 3; ++axis)
        sum += std::abs(std::int64_t{a.low[axis]} + a.high[axis] - b.low[axis] - b.high[axis]);
    return sum;
}

std::int64_t cost_of(const PathBox& path) { return cost_of(path.start) / 2 + cost_of(path.end) / 2; }
std::int64_t distance_between(const PathBox& a, const PathBox& b) { return distance_between(a.end, b.end); }

}  // namespace

template <class Box>
std::int32_t ProxyTree<Box>::allocate(const Node& node, std::int32_t parent) {
    if (free_.empty()) {
        // Doubling would leave a level's tree, which then never grows again, up to half empty.
        if (nodes_.size() == nodes_.capacity()) nodes_.reserve(nodes_.size() + nodes_.size() / 4 + 16);
        free_.push_back(static_cast<std::int32_t>(nodes_.size()));
        nodes_.emplace_back();
        parents_.emplace_back();
        heights_.emplace_back();
    }
    const std::int32_t index = free_.back();
    free_.pop_back();
    nodes_[index] = node;
    parents_[index] = parent;
    heights_[index] = 0;
    return index;
}

template <class Box>
std::int32_t ProxyTree<Box>::cheapest_sibling(const Box& box) const {
    CRUMPLE_ASSERT(root_ != kNone);
    // It goes all the way to a leaf, so that the new branch is balanced from the start.
    std::int32_t at = root_;
    while (heights_[at] > 0) {
        const auto rank = [&](std::int32_t child) {
            const Box& own = nodes_[child].box;
            return std::pair{cost_of(own.merged(box)) - cost_of(heights_[child] == 0 ? box : own),
                             distance_between(own, box)};
        };
        const auto [first, second] = nodes_[at].children;
        at = rank(first) <= rank(second) ? first : second;
    }
    return at;
}

template <class Box>
std::int32_t& ProxyTree<Box>::reference_to(std::int32_t node) {
    if (parents_[node] == kNone) return root_;
    auto& children = nodes_[parents_[node]].children;
    CRUMPLE_ASSERT(children[0] == node || children[1] == node);
    return children[children[0] == node ? 0 : 1];
}

template <class Box>
std::int32_t ProxyTree<Box>::insert(const Box& box, std::uint32_t item) {
    const std::int32_t leaf = allocate({box, {static_cast<std::int32_t>(item), kNone}}, kNone);
    if (root_ == kNone) return root_ = leaf;
    const std::int32_t sibling = cheapest_sibling(box);
    CRUMPLE_ASSERT(is_leaf(sibling) && sibling != leaf);
    const std::int32_t branch = allocate({{}, {sibling, leaf}}, parents_[sibling]);
    reference_to(sibling) = branch;
    parents_[sibling] = parents_[leaf] = branch;
    repair_upwards(branch);
    return leaf;
}

template <class Box>
void ProxyTree<Box>::erase(std::int32_t proxy) {
    CRUMPLE_ASSERT(is_leaf(proxy));
    CRUMPLE_ASSERT((parents_[proxy] == kNone) == (root_ == proxy));
    free_.push_back(proxy);
    const std::int32_t branch = parents_[proxy];
    if (branch == kNone) {
        root_ = kNone;
        return;
    }
    const std::int32_t sibling = nodes_[branch].children[nodes_[branch].children[0] == proxy ? 1 : 0];
    reference_to(branch) = sibling;
    parents_[sibling] = parents_[branch];
    free_.push_back(branch);
    repair_upwards(parents_[sibling]);
}

template <class Box>
void ProxyTree<Box>::fit(std::int32_t node) {
    CRUMPLE_ASSERT(!is_leaf(node));
    const auto [first, second] = nodes_[node].children;
    nodes_[node].box = nodes_[first].box.merged(nodes_[second].box);
    CRUMPLE_ASSERT(std::max(heights_[first], heights_[second]) + 1U < kMaxHeight);
    heights_[node] = static_cast<std::uint8_t>(1 + std::max(heights_[first], heights_[second]));
}

// Trades a child for a grandchild on the other side, if that makes a smaller box or the tree needs it for balance.
template <class Box>
void ProxyTree<Box>::improve(Node& node) {
    constexpr int kMostImbalance = 4;
    std::int64_t best_gain = 0;
    int best_side = kNone;
    int best_grandchild = 0;
    for (int side = 0; side < 2; ++side) {
        const Node& branch = nodes_[node.children[side]];
        const int branch_height = heights_[node.children[side]];
        const int uncle_height = heights_[node.children[1 - side]];
        if (branch_height == 0) continue;
        for (int grandchild = 0; grandchild < 2; ++grandchild) {
            const std::int32_t staying = branch.children[1 - grandchild];
            const int rising_height = heights_[branch.children[grandchild]];
            const int staying_height = heights_[staying];
            const bool is_needed = branch_height - uncle_height > kMostImbalance && rising_height >= staying_height;
            const bool is_allowed =
                std::abs(1 + std::max(uncle_height, staying_height) - rising_height) <= kMostImbalance &&
                std::abs(uncle_height - staying_height) <= kMostImbalance;
            if (!is_needed && !is_allowed) continue;
            const Box traded = nodes_[node.children[1 - side]].box.merged(nodes_[staying].box);
            const std::int64_t gain =
                is_needed ? std::numeric_limits<std::int64_t>::max() : cost_of(branch.box) - cost_of(traded);
            if (gain <= best_gain) continue;
            best_gain = gain;
            best_side = side;
            best_grandchild = grandchild;
        }
    }
    if (best_side == kNone) return;
    const std::int32_t branch = node.children[best_side];
    std::int32_t& rising = nodes_[branch].children[best_grandchild];
    std::int32_t& sinking = node.children[1 - best_side];
    std::swap(parents_[rising], parents_[sinking]);
    std::swap(rising, sinking);
    fit(branch);
}

template <class Box>
void ProxyTree<Box>::repair_upwards(std::int32_t node) {
    for (; node != kNone; node = parents_[node]) {
        const std::pair before{nodes_[node].box, heights_[node]};
        improve(nodes_[node]);
        fit(node);
        if (before == std::pair{nodes_[node].box, heights_[node]}) return;
    }
}

template <class Box>
std::size_t ProxyTree<Box>::check_branch(std::int32_t node, std::int32_t parent) const {
    CRUMPLE_INVARIANT(parents_[node] == parent, "a node of the broadphase has the wrong parent");
    if (is_leaf(node)) return 1;
    const auto [first, second] = nodes_[node].children;
    CRUMPLE_INVARIANT(heights_[node] == 1 + std::max(heights_[first], heights_[second]) &&
                          nodes_[node].box == nodes_[first].box.merged(nodes_[second].box),
                      "a node of the broadphase does not fit its children");
    return check_branch(first, node) + check_branch(second, node);
}

template <class Box>
std::size_t ProxyTree<Box>::check_invariants() const {
    const std::size_t leaves = root_ == kNone ? 0 : check_branch(root_, kNone);
    CRUMPLE_INVARIANT(nodes_.size() - free_.size() == (leaves == 0 ? 0 : 2 * leaves - 1),
                      "a node of the broadphase is lost");
    return leaves;
}

template class ProxyTree<GridBox>;
template class ProxyTree<PathBox>;

}  // namespace crumple::sim
