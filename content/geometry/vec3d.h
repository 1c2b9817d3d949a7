#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

// Geometry for baking. It uses only operations that IEEE 754 rounds exactly, so every platform gets the same bits.

namespace crumple::content {

struct Vec3d {
    double x = 0;
    double y = 0;
    double z = 0;

    double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
    friend auto operator<=>(const Vec3d&, const Vec3d&) = default;
};

inline Vec3d operator+(Vec3d a, Vec3d b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3d operator-(Vec3d a, Vec3d b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3d operator-(Vec3d a) { return {-a.x, -a.y, -a.z}; }
inline Vec3d operator*(Vec3d a, double factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
inline Vec3d operator/(Vec3d a, double divisor) { return {a.x / divisor, a.y / divisor, a.z / divisor}; }
inline double dot(Vec3d a, Vec3d b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3d cross(Vec3d a, Vec3d b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
inline double length(Vec3d a) { return std::sqrt(dot(a, a)); }
inline double largest_component(Vec3d a) { return std::max({std::abs(a.x), std::abs(a.y), std::abs(a.z)}); }
inline bool is_finite(Vec3d a) { return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z); }

/// The unit vector along `a`, or zero if `a` has no direction.
inline Vec3d normalised(Vec3d a) {
    const double size = length(a);
    return size > 0 && std::isfinite(size) ? a / size : Vec3d{};
}

/// An axis-aligned box, empty until a point is added.
struct Bounds3d {
    static constexpr double kFar = std::numeric_limits<double>::infinity();

    Vec3d min{kFar, kFar, kFar};
    Vec3d max{-kFar, -kFar, -kFar};

    void add(Vec3d point) {
        min = {std::min(min.x, point.x), std::min(min.y, point.y), std::min(min.z, point.z)};
        max = {std::max(max.x, point.x), std::max(max.y, point.y), std::max(max.z, point.z)};
    }
    void add(const Bounds3d& other) {
        if (other.empty()) return;
        add(other.min);
        add(other.max);
    }
    bool empty() const { return min.x > max.x; }
    Vec3d size() const { return empty() ? Vec3d{} : max - min; }
    Vec3d centre() const { return empty() ? Vec3d{} : (min + max) * 0.5; }
};

/// A frame that may be scaled, sheared or mirrored: where its axes and its origin lie.
struct Affine3d {
    Vec3d x{1, 0, 0};
    Vec3d y{0, 1, 0};
    Vec3d z{0, 0, 1};
    Vec3d origin;

    /// Scales, then turns by a quaternion [x, y, z, w] of any length but zero, then moves.
    static Affine3d compose(Vec3d translation, const std::array<double, 4>& rotation, Vec3d scale) {
        const auto [i, j, k, w] = rotation;
        const double s = 2 / (i * i + j * j + k * k + w * w);
        return {Vec3d{1 - s * (j * j + k * k), s * (i * j + k * w), s * (i * k - j * w)} * scale.x,
                Vec3d{s * (i * j - k * w), 1 - s * (i * i + k * k), s * (j * k + i * w)} * scale.y,
                Vec3d{s * (i * k + j * w), s * (j * k - i * w), 1 - s * (i * i + j * j)} * scale.z, translation};
    }

    Vec3d direction(Vec3d v) const { return x * v.x + y * v.y + z * v.z; }
    Vec3d point(Vec3d p) const { return direction(p) + origin; }
    bool mirrors() const { return dot(cross(x, y), z) < 0; }
    Vec3d normal(Vec3d n) const {
        const Vec3d turned = normalised(cross(y, z) * n.x + cross(z, x) * n.y + cross(x, y) * n.z);
        return mirrors() ? -turned : turned;
    }
};

inline Affine3d inverted(const Affine3d& frame) {
    const double volume = dot(cross(frame.x, frame.y), frame.z);
    const Vec3d a = cross(frame.y, frame.z) / volume;
    const Vec3d b = cross(frame.z, frame.x) / volume;
    const Vec3d c = cross(frame.x, frame.y) / volume;
    Affine3d inverse{{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, {}};
    inverse.origin = -inverse.direction(frame.origin);
    return inverse;
}

/// Applies `inner` first.
inline Affine3d operator*(const Affine3d& outer, const Affine3d& inner) {
    return {outer.direction(inner.x), outer.direction(inner.y), outer.direction(inner.z), outer.point(inner.origin)};
}

}  // namespace crumple::content
