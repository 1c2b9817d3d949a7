#pragma once

#include "sim/math/assert.h"
#include "sim/math/vec3.h"

namespace crumple::sim {

/// A rotation as a unit quaternion.
struct Quat {
    Ratio x, y, z;
    Ratio w = Ratio::one();

    friend constexpr bool operator==(const Quat&, const Quat&) = default;
};

/// Rotates by b, then by a.
Quat operator*(const Quat& a, const Quat& b);

constexpr Quat inverse(const Quat& q) { return {-q.x, -q.y, -q.z, q.w}; }

/// The nearest unit quaternion to any four numbers. Zero gives no rotation.
Quat normalised(const Quat& q);

/// Whether the length is 1 within a part in 100,000, as every use but normalised() requires.
bool is_unit(const Quat& q);

/// For assertions: the same within 1%, which leaves room for products of rotations that passed is_unit().
bool is_nearly_unit(const Quat& q);

Quat rotation_about(const Direction& axis, Angle angle);

/// The rotation about this vector by its length.
Quat rotation_by(const Vec3<Angle>& turn);

/// About the world's X, then Y, then Z.
Quat rotation_from_euler(const Vec3<Angle>& angles);

/// A rotation as the images of the three axes: cheaper than a Quat to apply.
struct Basis {
    Direction x = kAxisX;
    Direction y = kAxisY;
    Direction z = kAxisZ;

    constexpr const Direction& operator[](int axis) const {
        CRUMPLE_ASSERT(axis >= 0 && axis < 3);
        return axis == 0 ? x : axis == 1 ? y : z;
    }
};

Basis basis_of(const Quat& q);

template <class T>
constexpr Vec3<T> unrotate(const Basis& basis, const Vec3<T>& v) {
    return {dot(v, basis.x), dot(v, basis.y), dot(v, basis.z)};
}

constexpr Basis inverse(const Basis& b) {
    return {{b.x.x, b.y.x, b.z.x}, {b.x.y, b.y.y, b.z.y}, {b.x.z, b.y.z, b.z.z}};
}

template <class T>
constexpr Vec3<T> rotate(const Basis& basis, const Vec3<T>& v) {
    return unrotate(inverse(basis), v);
}

template <class T>
Vec3<T> rotate(const Quat& q, const Vec3<T>& v) {
    return rotate(basis_of(q), v);
}

/// Rotates by b, then by a.
constexpr Basis operator*(const Basis& a, const Basis& b) { return {rotate(a, b.x), rotate(a, b.y), rotate(a, b.z)}; }

/// Where one frame stands in another that is nearby.
struct Transform {
    Basis basis;
    Offset origin;

    constexpr Offset apply(const Offset& point) const { return rotate(basis, point) + origin; }
    constexpr Offset unapply(const Offset& point) const { return unrotate(basis, point - origin); }
};

constexpr Transform inverse(const Transform& t) { return {inverse(t.basis), unrotate(t.basis, -t.origin)}; }

}  // namespace crumple::sim
