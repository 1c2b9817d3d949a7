#pragma once

#include "sim/math/aabb.h"

namespace crumple::sim {

/// The space that a box passes through along a straight path. A ray is a beam with no size. Any length is safe.
struct Beam {
    Offset from;
    Direction direction;
    Length length;
    Offset half_size;

    bool touches(const Aabb& box) const {
        const Aabb grown = Aabb{box.low - half_size, box.high + half_size}.inflated(kRounding);
        if (!grown.overlaps(Aabb{from, from}.swept(along(direction, length)))) return false;
        const Offset centre = grown.centre() - from;
        const Offset reach = grown.size() / 2;
        for (int u = 0, v = 2; u < 3; v = u++) {
            const Length miss = abs(centre[u] * direction[v] - centre[v] * direction[u]);
            if (miss > reach[u] * abs(direction[v]) + reach[v] * abs(direction[u])) return false;
        }
        return true;
    }

    /// How far along the path the beam first touches a box that it does touch, or a little less.
    Length distance_to(const Aabb& box) const {
        Wide<Metres> entry;
        for (int axis = 0; axis < 3; ++axis) {
            const Length gap = direction[axis] > Ratio{} ? box.low[axis] - from[axis] : from[axis] - box.high[axis];
            if (direction[axis] == Ratio{}) continue;
            entry = std::max(entry, (gap - half_size[axis] - kRounding) / abs(direction[axis]));
        }
        return std::min(to<Length>(entry), length);
    }

    /// Covers a direction's error over the whole range of the world.
    static constexpr Length kRounding = 0.001_m;
};

}  // namespace crumple::sim
