// Doubles, for stating what the simulation should do and for reading what it did.
#pragma once

#include <cmath>
#include <numbers>
#include <ostream>

#include "sim/math/random.h"
#include "sim/math/rotation.h"

namespace crumple::sim::test {

struct Real3 {
    double x = 0, y = 0, z = 0;

    friend Real3 operator+(Real3 a, Real3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Real3 operator-(Real3 a, Real3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Real3 operator*(Real3 a, double k) { return {a.x * k, a.y * k, a.z * k}; }
    friend std::ostream& operator<<(std::ostream& out, Real3 a) { return out << a.x << ", " << a.y << ", " << a.z; }
    double dot(Real3 b) const { return x * b.x + y * b.y + z * b.z; }
    Real3 cross(Real3 b) const { return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x}; }
    double norm() const { return std::sqrt(dot(*this)); }
    Real3 unit() const { return *this * (1 / norm()); }
};

template <Quantity T>
double real(T value) {
    if constexpr (FixedPoint<T>) {
        return std::ldexp(static_cast<double>(value.raw), -T::kFractionBits);
    } else {
        return std::ldexp(value.mantissa(), value.exponent());
    }
}

template <class T>
Real3 real(const Vec3<T>& v) {
    return {real(v.x), real(v.y), real(v.z)};
}

template <Quantity T>
T exact(double value) {
    if constexpr (FixedPoint<T>) {
        return T::from_raw(std::llround(std::ldexp(value, T::kFractionBits)));
    } else {
        int exponent = 0;
        const double fraction = std::frexp(value, &exponent);
        return T::scaled(std::llround(std::ldexp(fraction, 52)), exponent - 52);
    }
}

template <Quantity T>
Vec3<T> exact(Real3 v) {
    return {exact<T>(v.x), exact<T>(v.y), exact<T>(v.z)};
}

inline double radians(double degrees) { return degrees * std::numbers::pi / 180; }

inline Quat turned(Real3 degrees) { return rotation_from_euler(exact<Angle>(degrees * radians(1))); }

inline Real3 rotated(const Quat& q, Real3 v) {
    const Real3 axis{real(q.x), real(q.y), real(q.z)};
    return v + axis.cross(axis.cross(v) + v * real(q.w)) * 2;
}

/// The same numbers with every standard library.
struct Dice {
    Random random;

    double between(double low, double high) { return low + (high - low) * real(random.fraction()); }
    /// Each factor of ten is as likely.
    double scale(double low, double high) { return std::exp(between(std::log(low), std::log(high))); }
    Real3 within(double reach) { return {between(-reach, reach), between(-reach, reach), between(-reach, reach)}; }
    Real3 direction() { return within(1).unit(); }
    Quat rotation() { return turned(within(180)); }
};

}  // namespace crumple::sim::test
