#pragma once

#include <array>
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
            if (!test(node.bounds())) {
                at = node.after;
                continue;
            }
            if (node.after == ++at) visit(node.item);
        }
    }

    /// Appends what search() would visit for the boxes that overlap this one, and is much quicker.
    void list_overlapping(const Aabb& region, std::vector<std::uint32_t>& found) const;

private:
    static constexpr int kStepBits = 2;

    /// In depth-first order.
    struct Node {
        /// Rounded outward to steps of 4 um, in which a shape's whole range fits 32 bits.
        std::array<std::int32_t, 3> low;
        std::array<std::int32_t, 3> high;
        /// The first node that is not below this one.
        std::uint32_t after = 0;
        std::uint32_t item = 0;

        Aabb bounds() const {
            const auto widen = [](std::int32_t steps) { return Length{std::int64_t{steps} << kStepBits}; };
            return {{widen(low[0]), widen(low[1]), widen(low[2])}, {widen(high[0]), widen(high[1]), widen(high[2])}};
        }
    };

    static Node node_around(const Aabb& bounds);
    void build(std::span<const Aabb> boxes, std::span<std::uint32_t> items);

    std::vector<Node> nodes_;
};

}  // namespace crumple::sim
