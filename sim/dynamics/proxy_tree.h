#pragma once

#include <array>
#include <vector>

#include "sim/dynamics/grid_box.h"
#include "sim/math/assert.h"

namespace crumple::sim {

/// A balanced tree of boxes that come and go. Its form depends on its history, so the order in which a search meets
/// them must never reach a result.
template <class Box>
class ProxyTree {
public:
    std::int32_t insert(const Box& box, std::uint32_t item);
    void erase(std::int32_t proxy);
    bool is_leaf(std::int32_t node) const {
        return node >= 0 && node < std::ssize(nodes_) && nodes_[node].children[1] == kNone;
    }

    const Box& box_of(std::int32_t proxy) const {
        CRUMPLE_ASSERT(is_leaf(proxy));
        return nodes_[proxy].box;
    }

    std::uint32_t item_of(std::int32_t proxy) const { return static_cast<std::uint32_t>(nodes_[proxy].children[0]); }
    /// Returns the number of leaves.
    std::size_t check_invariants() const;
    /// Calls visit(item) for each box that passes test(box), which may grow stricter on the way.
    template <class Test, class Visit>
    void search(Test&& test, Visit&& visit) const {
        if (root_ == kNone) return;
        std::array<std::int32_t, kMaxHeight> pending;
        std::size_t count = 0;
        pending[count++] = root_;
        while (count > 0) {
            const Node& node = nodes_[pending[--count]];
            if (!test(node.box)) continue;
            if (node.children[1] == kNone) {
                visit(static_cast<std::uint32_t>(node.children[0]));
            } else {
                CRUMPLE_ASSERT(count + 2 <= kMaxHeight);
                pending[count++] = node.children[0];
                pending[count++] = node.children[1];
            }
        }
    }

private:
    static constexpr std::int32_t kNone = -1;
    /// Siblings' heights differ by a few at most, which keeps a million leaves far below this.
    static constexpr std::size_t kMaxHeight = 256;

    /// All that a search reads.
    struct alignas(32) Node {
        Box box;
        /// A leaf has its item in the first, and no second.
        std::array<std::int32_t, 2> children{};
    };

    std::int32_t allocate(const Node& node, std::int32_t parent);
    std::int32_t cheapest_sibling(const Box& box) const;
    std::int32_t& reference_to(std::int32_t node);
    void fit(std::int32_t node);
    void improve(Node& node);
    void repair_upwards(std::int32_t node);
    std::size_t check_branch(std::int32_t node, std::int32_t parent) const;

    std::vector<Node> nodes_;
    std::vector<std::int32_t> parents_;
    std::vector<std::uint8_t> heights_;
    std::vector<std::int32_t> free_;
    std::int32_t root_ = kNone;
};

extern template class ProxyTree<GridBox>;
extern template class ProxyTree<PathBox>;

}  // namespace crumple::sim
