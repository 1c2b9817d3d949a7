#pragma once

#include "sim/math/fields.h"
#include "sim/math/rotation.h"

namespace crumple::sim {

/// An axis-aligned box in some frame. Its faces belong to it.
struct Aabb {
    Offset low;
    Offset high;

    constexpr Offset centre() const { return (low + high) / 2; }
    constexpr Offset size() const { return high - low; }

    constexpr bool overlaps(const Aabb& other) const {
        return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y &&
               low.z <= other.high.z && other.low.z <= high.z;
    }
    constexpr bool contains(const Aabb& other) const {
        return low.x <= other.low.x && other.high.x <= high.x && low.y <= other.low.y && other.high.y <= high.y &&
               low.z <= other.low.z && other.high.z <= high.z;
    }
    constexpr Aabb merged(const Aabb& other) const { return {lowest(low, other.low), highest(high, other.high)}; }
    constexpr Aabb including(const Offset& point) const { return merged({point, point}); }
    constexpr Aabb inflated(Length margin) const {
        const Offset all{margin, margin, margin};
        return {low - all, high + all};
    }
    constexpr Aabb moved(const Offset& shift) const { return {low + shift, high + shift}; }
    /// All that the box passes through on its way.
    constexpr Aabb swept(const Offset& shift) const { return merged(moved(shift)); }

    /// The box, in the outer frame, around this one.
    constexpr Aabb transformed(const Transform& transform) const {
        const auto absolute = [](const Direction& d) { return Direction{abs(d.x), abs(d.y), abs(d.z)}; };
        const Basis& basis = transform.basis;
        const Offset middle = transform.apply(centre());
        const Offset reach = rotate(Basis{absolute(basis.x), absolute(basis.y), absolute(basis.z)}, size() / 2);
        constexpr Length kRounding{2};
        return Aabb{middle - reach, middle + reach}.inflated(kRounding);
    }

    CRUMPLE_FIELDS(Aabb, low, high)
};

}  // namespace crumple::sim
