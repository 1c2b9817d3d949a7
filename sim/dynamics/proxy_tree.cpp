#include "sim/dynamics/proxy_tree.h"

#include <cstdlib>

namespace crumple::sim {
namespace {

// Half the surface area, in square millimetres or so: the chance that a search has to look inside.
std::int64_t cost_of(const Aabb& box) {
    const Offset size = box.size();
    const std::int64_t x = size.x.raw >> 10, y = size.y.raw >> 10, z = size.z.raw >> 10;
    return x * y + y * z + z * x;
}

}  // namespace

std::int32_t ProxyTree::allocate(const Node& node) {
    if (free_.empty()) {
        nodes_.push_back(node);
        return static_cast<std::int32_t>(nodes_.size() - 1);
    }
    const std::int32_t index = free_.back();
    free_.pop_back();
    nodes_[index] = node;
    return index;
}

std::int32_t ProxyTree::cheapest_sibling(const Aabb& box) const {
    // It goes all the way to a leaf, so that the new branch is balanced from the start.
    std::int32_t at = root_;
    while (nodes_[at].height > 0) {
        const auto rank = [&](std::int32_t child) {
            const Node& node = nodes_[child];
            const std::int64_t merged = cost_of(node.box.merged(box));
            return std::pair{node.height == 0 ? merged - cost_of(box) : merged - cost_of(node.box),
                             component_sum(node.box.low + node.box.high - box.low - box.high)};
        };
        const auto [first, second] = nodes_[at].children;
        at = rank(first) <= rank(second) ? first : second;
    }
    return at;
}

std::int32_t& ProxyTree::reference_to(std::int32_t node) {
    if (nodes_[node].parent == kNone) return root_;
    auto& children = nodes_[nodes_[node].parent].children;
    return children[children[0] == node ? 0 : 1];
}

std::int32_t ProxyTree::insert(const Aabb& box, std::uint32_t item) {
    const std::int32_t leaf = allocate({box, kNone, {static_cast<std::int32_t>(item), kNone}, 0});
    if (root_ == kNone) return root_ = leaf;
    const std::int32_t sibling = cheapest_sibling(box);
    const std::int32_t branch = allocate({{}, nodes_[sibling].parent, {sibling, leaf}, kNone});
    reference_to(sibling) = branch;
    nodes_[sibling].parent = nodes_[leaf].parent = branch;
    repair_upwards(branch);
    return leaf;
}

void ProxyTree::erase(std::int32_t proxy) {
    free_.push_back(proxy);
    const std::int32_t branch = nodes_[proxy].parent;
    if (branch == kNone) {
        root_ = kNone;
        return;
    }
    const std::int32_t sibling = nodes_[branch].children[nodes_[branch].children[0] == proxy ? 1 : 0];
    reference_to(branch) = sibling;
    nodes_[sibling].parent = nodes_[branch].parent;
    free_.push_back(branch);
    repair_upwards(nodes_[sibling].parent);
}

void ProxyTree::fit(Node& node) const {
    const Node& first = nodes_[node.children[0]];
    const Node& second = nodes_[node.children[1]];
    node.box = first.box.merged(second.box);
    node.height = 1 + std::max(first.height, second.height);
}

// Trades a child for a grandchild on the other side, if that makes a smaller box or the tree needs it for balance.
void ProxyTree::improve(Node& node) {
    constexpr int kMostImbalance = 4;
    std::int64_t best_gain = 0;
    int best_side = kNone;
    int best_grandchild = 0;
    for (int side = 0; side < 2; ++side) {
        const Node& branch = nodes_[node.children[side]];
        const Node& uncle = nodes_[node.children[1 - side]];
        if (branch.height == 0) continue;
        for (int grandchild = 0; grandchild < 2; ++grandchild) {
            const Node& rising = nodes_[branch.children[grandchild]];
            const Node& staying = nodes_[branch.children[1 - grandchild]];
            const bool is_needed = branch.height - uncle.height > kMostImbalance && rising.height >= staying.height;
            const bool is_allowed =
                std::abs(1 + std::max(uncle.height, staying.height) - rising.height) <= kMostImbalance &&
                std::abs(uncle.height - staying.height) <= kMostImbalance;
            if (!is_needed && !is_allowed) continue;
            const std::int64_t gain = is_needed ? std::numeric_limits<std::int64_t>::max()
                                                : cost_of(branch.box) - cost_of(uncle.box.merged(staying.box));
            if (gain <= best_gain) continue;
            best_gain = gain;
            best_side = side;
            best_grandchild = grandchild;
        }
    }
    if (best_side == kNone) return;
    Node& branch = nodes_[node.children[best_side]];
    std::int32_t& rising = branch.children[best_grandchild];
    std::int32_t& sinking = node.children[1 - best_side];
    std::swap(nodes_[rising].parent, nodes_[sinking].parent);
    std::swap(rising, sinking);
    fit(branch);
}

void ProxyTree::repair_upwards(std::int32_t node) {
    for (; node != kNone; node = nodes_[node].parent) {
        const Node before = nodes_[node];
        improve(nodes_[node]);
        fit(nodes_[node]);
        if (nodes_[node].height == before.height && nodes_[node].box == before.box) return;
    }
}

}  // namespace crumple::sim
