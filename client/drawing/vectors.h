#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "crumple/client_types.h"

namespace crumple::client::drawing {

using Float3 = std::array<float, 3>;
/// x, y, z, w.
using Rotation = std::array<float, 4>;

inline constexpr Float3 kLeft{1, 0, 0};
inline constexpr Float3 kUp{0, 1, 0};
inline constexpr Float3 kForward{0, 0, 1};

inline Float3 operator+(const Float3& a, const Float3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Float3 operator*(const Float3& a, float factor) { return {a[0] * factor, a[1] * factor, a[2] * factor}; }
inline Float3 operator-(const Float3& a, const Float3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline float dot(const Float3& a, const Float3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline float length(const Float3& a) { return std::sqrt(dot(a, a)); }

inline Float3 cross(const Float3& a, const Float3& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline Float3 unit_or(const Float3& a, const Float3& otherwise) {
    const float size = length(a);
    return size > 1e-20F && std::isfinite(size) ? a * (1 / size) : otherwise;
}

template <std::size_t Size>
std::array<float, Size> mixed(std::array<float, Size> from, const std::array<float, Size>& until, float share) {
    for (std::size_t i = 0; i < Size; ++i) from[i] += (until[i] - from[i]) * share;
    return from;
}

inline Rotation turn_about(const Float3& axis, float angle) {
    const auto [x, y, z] = axis * std::sin(angle / 2);
    return {x, y, z, std::cos(angle / 2)};
}

inline Float3 rotated(const Rotation& turn, const Float3& point) {
    const Float3 axis{turn[0], turn[1], turn[2]};
    const Float3 twice = cross(axis, point) * 2;
    return point + twice * turn[3] + cross(axis, twice);
}

/// Applies `inner` first.
inline Rotation composed(const Rotation& outer, const Rotation& inner) {
    const Float3 a{outer[0], outer[1], outer[2]};
    const Float3 b{inner[0], inner[1], inner[2]};
    const auto [x, y, z] = b * outer[3] + a * inner[3] + cross(a, b);
    return {x, y, z, outer[3] * inner[3] - dot(a, b)};
}

/// Where a point of the entity's frame is, if this body carries it.
inline std::array<double, 3> in_world(const Body& body, const Float3& point) {
    const Float3 arm = rotated(body.rotation, point - body.pivot);
    return {body.position[0] + arm[0], body.position[1] + arm[1], body.position[2] + arm[2]};
}

/// Empty until a point is added.
struct Extent {
    Float3 low{HUGE_VALF, HUGE_VALF, HUGE_VALF};
    Float3 high{-HUGE_VALF, -HUGE_VALF, -HUGE_VALF};

    void add(const Float3& point) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], point[axis]);
            high[axis] = std::max(high[axis], point[axis]);
        }
    }
    Float3 size() const { return high - low; }
    Float3 centre() const { return (low + high) * 0.5F; }
};

}  // namespace crumple::client::drawing
