#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/math/aabb.h"

namespace crumple::sim {

/// A fixed hierarchy over a shape's children or triangles. It depends only on the boxes, so its order is stable.
class BoxTree {
public:
    BoxTree() = default;
    explicit BoxTree(std::span<const Aabb> boxes);

    /// Calls visit(index) for the items whose boxes may pass test(box), which may grow stricter on the way.
    template <class Test, class Visit>
    void search(Test&& test, Visit&& visit) const {
        for (std::uint32_t at = 0; at < nodes_.size();) {
            const Node& node = nodes_[at];
            if (!test(node.bounds)) {
                at = node.after;
                continue;
            }
            if (node.after == ++at) visit(node.item);
        }
    }

private:
    /// In depth-first order.
    struct Node {
        Aabb bounds;
        /// The first node that is not below this one.
        std::uint32_t after = 0;
        std::uint32_t item = 0;
    };

    void build(std::span<const Aabb> boxes, std::span<std::uint32_t> items);

    std::vector<Node> nodes_;
};

}  // namespace crumple::sim
