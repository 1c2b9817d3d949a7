#pragma once

#include <array>

#include "sim/math/aabb.h"

namespace crumple::sim {

/// A box in the world with its faces on a grid of 0.24 mm, in half the room of an Aabb.
struct GridBox {
    std::array<std::int32_t, 3> low{};
    std::array<std::int32_t, 3> high{};

    /// The smallest that holds the box, as far as that is within 524 km of the origin.
    static constexpr GridBox around(const Aabb& box) {
        const auto down = [](Length value) { return saturate<std::int32_t>(value.raw >> kStepBits); };
        const auto up = [&](Length value) { return -down(-value); };
        return {{down(box.low.x), down(box.low.y), down(box.low.z)}, {up(box.high.x), up(box.high.y), up(box.high.z)}};
    }

    constexpr Aabb widened() const {
        const auto wide = [](std::int32_t steps) { return Length{std::int64_t{steps} << kStepBits}; };
        return {{wide(low[0]), wide(low[1]), wide(low[2])}, {wide(high[0]), wide(high[1]), wide(high[2])}};
    }

    // Which of the six comparisons fails is too hard to predict for a branch on each.
    constexpr bool overlaps(const GridBox& other) const {
        bool overlapping = true;
        for (int axis = 0; axis < 3; ++axis) {
            overlapping &= low[axis] <= other.high[axis];
            overlapping &= other.low[axis] <= high[axis];
        }
        return overlapping;
    }

    constexpr bool contains(const GridBox& other) const { return merged(other) == *this; }

    constexpr GridBox merged(const GridBox& other) const {
        GridBox both;
        for (int axis = 0; axis < 3; ++axis) {
            both.low[axis] = std::min(low[axis], other.low[axis]);
            both.high[axis] = std::max(high[axis], other.high[axis]);
        }
        return both;
    }

    friend constexpr bool operator==(const GridBox&, const GridBox&) = default;

    static constexpr int kStepBits = 8;
};

/// In the steps of a GridBox.
using GridShift = std::array<std::int32_t, 3>;

/// Where a box is at the start of a tick, and at its end. Bodies that fly side by side sweep through each other's
/// places, but their paths do not meet.
struct PathBox {
    GridBox start;
    GridBox end;

    static constexpr PathBox within(const GridBox& swept, const GridShift& shift) {
        PathBox path{swept, swept};
        for (int axis = 0; axis < 3; ++axis) {
            (shift[axis] > 0 ? path.start.high : path.start.low)[axis] -= shift[axis];
            (shift[axis] > 0 ? path.end.low : path.end.high)[axis] += shift[axis];
        }
        return path;
    }

    constexpr GridBox swept() const { return start.merged(end); }
    constexpr PathBox merged(const PathBox& other) const { return {start.merged(other.start), end.merged(other.end)}; }

    /// Each face moves at one speed, so two that are apart in the same way at both times are never together.
    constexpr bool overlaps(const PathBox& other) const {
        bool overlapping = true;
        for (int axis = 0; axis < 3; ++axis) {
            overlapping &= start.low[axis] <= other.start.high[axis] || end.low[axis] <= other.end.high[axis];
            overlapping &= other.start.low[axis] <= start.high[axis] || other.end.low[axis] <= end.high[axis];
        }
        return overlapping;
    }

    friend constexpr bool operator==(const PathBox&, const PathBox&) = default;
};

}  // namespace crumple::sim
