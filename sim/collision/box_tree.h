#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/math/aabb.h"
#include "sim/math/assert.h"

namespace crumple::sim {

/// A fixed hierarchy over a shape's children or triangles. It depends only on the boxes, so its order is stable.
/// A node has four branches, whose boxes a processor compares side by side.
class BoxTree {
public:
    BoxTree() = default;
    explicit BoxTree(std::span<const Aabb> boxes);

    /// Calls visit(index) for the items whose boxes may pass test(box), which may grow stricter on the way.
    template <class Test, class Visit>
    void search(Test&& test, Visit&& visit) const {
        if (!nodes_.empty()) search_node(nodes_.front(), test, visit);
    }

    /// Appends the items that search() would visit for the boxes that overlap this one, and is much quicker.
    void list_overlapping(const Aabb& region, std::vector<std::uint32_t>& found) const;

private:
    static constexpr int kStepBits = 2;
    static constexpr std::size_t kBranches = 4;
    /// Marks a branch that is an item, not a node.
    static constexpr std::uint32_t kItem = 1U << 31;

    /// For each axis and branch. Rounded outward to steps of 4 um, in which a shape's whole range fits 32 bits.
    using Faces = std::array<std::array<std::int32_t, kBranches>, 3>;

    /// The branches that are not in use come last. They are 0, which is the root's index, and their boxes are empty.
    struct alignas(16) Node {
        Faces low;
        Faces high;
        std::array<std::uint32_t, kBranches> branches;

        Aabb bounds(std::size_t branch) const {
            const auto widen = [branch](const Faces& faces) {
                const auto on = [&](int axis) { return Length{std::int64_t{faces[axis][branch]} << kStepBits}; };
                return Offset{on(0), on(1), on(2)};
            };
            return {widen(low), widen(high)};
        }
    };

    template <class Test, class Visit>
    void search_node(const Node& node, Test& test, Visit& visit) const {
        for (std::size_t branch = 0; branch < kBranches && node.branches[branch] != 0; ++branch) {
            if (!test(node.bounds(branch))) continue;
            const std::uint32_t below = node.branches[branch];
            if (below < kItem) {
                search_node(nodes_[below], test, visit);
            } else {
                visit(below - kItem);
            }
        }
    }

    /// Adds a node for the items, and returns the box around them.
    Aabb build(std::span<const Aabb> boxes, std::span<std::uint32_t> items);

    std::vector<Node> nodes_;
};

}  // namespace crumple::sim
