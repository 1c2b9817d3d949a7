#pragma once

#include "sim/math/aabb.h"
#include "sim/math/assert.h"

namespace crumple::sim {

/// The space that a box passes through along a straight path. A ray is a beam with no size. Any length is safe.
class Beam {
public:
    Beam(const Offset& from, const Direction& direction, Length length, const Offset& half_size = {})
        : from_(from), direction_(direction), half_size_(half_size + Offset{kRounding, kRounding, kRounding}) {
        set_length(length);
    }

    const Offset& from() const { return from_; }
    const Direction& direction() const { return direction_; }
    Length length() const { return length_; }
    const Aabb& bounds() const { return bounds_; }

    void set_length(Length length) {
        CRUMPLE_ASSERT(length >= Length{});
        length_ = length;
        bounds_ = Aabb{from_ - half_size_, from_ + half_size_}.swept(along(direction_, length));
    }

    bool touches(const Aabb& box) const {
        if (!box.overlaps(bounds_)) return false;
        // Both are doubled.
        const Offset centre = box.low + box.high - from_ * 2;
        const Offset reach = box.size() + half_size_ * 2;
        for (int u = 0, v = 2; u < 3; v = u++) {
            const Length miss = abs(centre[u] * direction_[v] - centre[v] * direction_[u]);
            if (miss > reach[u] * abs(direction_[v]) + reach[v] * abs(direction_[u])) return false;
        }
        return true;
    }

    /// How far along the path the beam first touches a box that it does touch, or a little less.
    Length distance_to(const Aabb& box) const {
        Wide<Metres> entry;
        for (int axis = 0; axis < 3; ++axis) {
            const Length gap = direction_[axis] > Ratio{} ? box.low[axis] - from_[axis] : from_[axis] - box.high[axis];
            if (direction_[axis] == Ratio{} || gap <= half_size_[axis]) continue;
            entry = std::max(entry, (gap - half_size_[axis]) / abs(direction_[axis]));
        }
        return std::min(to<Length>(entry), length_);
    }

private:
    /// Covers a direction's error over the whole range of the world.
    static constexpr Length kRounding = 0.001_m;

    Offset from_;
    Direction direction_;
    Offset half_size_;
    Length length_;
    Aabb bounds_;
};

}  // namespace crumple::sim
