#pragma once

#include <array>
#include <limits>

#include "client/effects/float4.h"

namespace crumple::client {

/// A point of the world. Effects work in floats relative to a nearby one, so they are as precise anywhere.
using Place = std::array<double, 3>;

inline Float4 offset_between(const Place& from, const Place& to) {
    const auto along = [&](int axis) { return static_cast<float>(to[axis] - from[axis]); };
    return Float4{along(0), along(1), along(2), 0};
}

inline Place moved(const Place& place, Float4 offset) {
    const auto along = [&](int axis) { return place[axis] + static_cast<double>(offset[axis]); };
    return {along(0), along(1), along(2)};
}

struct Frame {
    Place position = {};
    Float4 rotation = kNoRotation;

    Place to_world(Float4 point) const { return moved(position, rotated(point, rotation)); }
    Float4 to_local(const Place& place) const { return unrotated(offset_between(position, place), rotation); }
    /// The frame that stands at this point and rotation in this one.
    Frame nested(Float4 point, Float4 turn) const { return {to_world(point), combined(rotation, turn)}; }
};

/// It starts empty.
struct Box {
    Float4 low = splat(std::numeric_limits<float>::max());
    Float4 high = splat(std::numeric_limits<float>::lowest());

    void include(Float4 point) {
        low = lowest(low, point);
        high = highest(high, point);
    }
    void include(const Box& other) {
        low = lowest(low, other.low);
        high = highest(high, other.high);
    }
    bool empty() const { return low[0] > high[0]; }
    Float4 centre() const { return (low + high) / 2; }
    float radius() const { return length(high - low) / 2; }
    Box inflated(float margin) const {
        const Float4 all = {margin, margin, margin, 0};
        return {low - all, high + all};
    }
    bool overlaps(const Box& other) const {
        const auto apart = (other.high < low) | (other.low > high);
        return (apart[0] | apart[1] | apart[2]) == 0;
    }
    bool contains(Float4 point) const { return overlaps({point, point}); }
    /// The box around this one once it has been rotated and then shifted.
    Box placed(Float4 rotation, Float4 shift) const {
        Float4 reach = {};
        for (int axis = 0; axis < 3; ++axis) {
            Float4 side = {};
            side[axis] = (high[axis] - low[axis]) / 2;
            side = rotated(side, rotation);
            reach += highest(side, -side);
        }
        const Float4 middle = rotated(centre(), rotation) + shift;
        return {middle - reach, middle + reach};
    }
};

}  // namespace crumple::client
