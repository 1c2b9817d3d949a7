#pragma once

#include <algorithm>

#include "sim/math/assert.h"
#include "sim/math/units.h"

namespace crumple::sim {

template <Quantity T>
struct Vec3 {
    T x, y, z;

    constexpr T& operator[](int axis) {
        CRUMPLE_ASSERT(axis >= 0 && axis < 3);
        return axis == 0 ? x : axis == 1 ? y : z;
    }
    constexpr T operator[](int axis) const {
        CRUMPLE_ASSERT(axis >= 0 && axis < 3);
        return axis == 0 ? x : axis == 1 ? y : z;
    }

    friend constexpr auto operator<=>(const Vec3&, const Vec3&) = default;
    friend constexpr Vec3 operator-(const Vec3& a) { return {-a.x, -a.y, -a.z}; }
    friend constexpr Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend constexpr Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    constexpr Vec3& operator+=(const Vec3& other) { return *this = *this + other; }
    constexpr Vec3& operator-=(const Vec3& other) { return *this = *this - other; }
};

/// Of unit length, unless a comment says otherwise.
using Direction = Vec3<Ratio>;
using Offset = Vec3<Length>;
using WorldPoint = Vec3<Coordinate>;
using Velocity = Vec3<Speed>;
using AngularVelocity = Vec3<AngularSpeed>;

inline constexpr Direction kAxisX{Ratio::one(), {}, {}};
inline constexpr Direction kAxisY{{}, Ratio::one(), {}};
inline constexpr Direction kAxisZ{{}, {}, Ratio::one()};

template <class T, class Factor>
constexpr auto operator*(const Vec3<T>& v, Factor factor) -> Vec3<decltype(v.x * factor)> {
    return {v.x * factor, v.y * factor, v.z * factor};
}

template <class T, class Divisor>
constexpr auto operator/(const Vec3<T>& v, Divisor divisor) -> Vec3<decltype(v.x / divisor)> {
    return {v.x / divisor, v.y / divisor, v.z / divisor};
}

template <Quantity To, class From>
constexpr Vec3<To> to(const Vec3<From>& v) {
    return {to<To>(v.x), to<To>(v.y), to<To>(v.z)};
}

template <class T>
constexpr Vec3<Wide<typename T::Dim>> wide(const Vec3<T>& v) {
    return {v.x, v.y, v.z};
}

/// The vector of this size in this direction.
template <Quantity T>
constexpr Vec3<T> along(const Direction& direction, T size) {
    return {size * direction.x, size * direction.y, size * direction.z};
}

constexpr Offset offset_between(const WorldPoint& from, const WorldPoint& until) { return to<Length>(until - from); }
constexpr WorldPoint operator+(const WorldPoint& point, const Offset& offset) { return point + to<Coordinate>(offset); }
constexpr WorldPoint operator-(const WorldPoint& point, const Offset& offset) { return point - to<Coordinate>(offset); }

/// The longest Offset that may meet a Direction in dot() or cross(), or be rotated: their sums have 64 bits.
inline constexpr Length kMaxOffset = 8'000_m;
// By Cauchy and Schwarz, no sum of their products is above the product of the two lengths. The 1% is for a direction
// that is a little long.
static_assert(product_fits(kMaxOffset.raw, (1.01_ratio).raw));

/// Whether a * b + c * d + e * f, and each sum on the way, fits in 64 bits.
[[gnu::noinline]] constexpr bool products_fit(std::int64_t a, Ratio b, std::int64_t c, Ratio d, std::int64_t e = 0,
                                              Ratio f = {}) {
    const Int128 first_two = multiply_exactly(a, b.raw) + multiply_exactly(c, d.raw);
    return product_fits(a, b.raw) && product_fits(c, d.raw) && product_fits(e, f.raw) && fits_64_bits(first_two) &&
           fits_64_bits(first_two + multiply_exactly(e, f.raw));
}

/// Whether each raw component is under 2^30 in size. Any three products with Ratios then fit, so assertions ask this
/// first.
template <FixedPoint T>
constexpr bool is_short(const Vec3<T>& v) {
    constexpr std::uint64_t kBound = std::uint64_t{1} << 30;
    return ((Int128::bits(v.x.raw) + kBound) | (Int128::bits(v.y.raw) + kBound) | (Int128::bits(v.z.raw) + kBound)) <
           2 * kBound;
}

template <FixedPoint T>
constexpr T dot(const Vec3<T>& v, const Direction& d) {
    CRUMPLE_ASSERT(is_short(v) || products_fit(v.x.raw, d.x, v.y.raw, d.y, v.z.raw, d.z));
    using Sum = std::int64_t;
    return T::from_raw(shift_round(Sum{v.x.raw} * d.x.raw + Sum{v.y.raw} * d.y.raw + Sum{v.z.raw} * d.z.raw, 30));
}

template <FixedPoint T>
constexpr Vec3<T> cross(const Vec3<T>& v, const Direction& d) {
    CRUMPLE_ASSERT(is_short(v) ||
                   (products_fit(v.y.raw, d.z, v.z.raw, -d.y) && products_fit(v.z.raw, d.x, v.x.raw, -d.z) &&
                    products_fit(v.x.raw, d.y, v.y.raw, -d.x)));
    const auto term = [](T a, Ratio b, T c, Ratio e) {
        return T::from_raw(shift_round(std::int64_t{a.raw} * b.raw - std::int64_t{c.raw} * e.raw, 30));
    };
    return {term(v.y, d.z, v.z, d.y), term(v.z, d.x, v.x, d.z), term(v.x, d.y, v.y, d.x)};
}

template <class A, class B>
    requires WideNumber<A> || WideNumber<B>
constexpr auto dot(const Vec3<A>& a, const Vec3<B>& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class A, class B>
    requires WideNumber<A> || WideNumber<B>
constexpr auto cross(const Vec3<A>& a, const Vec3<B>& b) -> Vec3<decltype(a.x * b.x)> {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The velocity that a spin gives a point at this offset from its axis.
constexpr Velocity cross(const AngularVelocity& spin, const Offset& arm) {
    const auto term = [](AngularSpeed a, Length b, AngularSpeed c, Length e) {
        return Speed::from_raw(multiply_shift(a.raw, b.raw, 20) - multiply_shift(c.raw, e.raw, 20));
    };
    return {term(spin.y, arm.z, spin.z, arm.y), term(spin.z, arm.x, spin.x, arm.z), term(spin.x, arm.y, spin.y, arm.x)};
}

template <class T>
constexpr Vec3<T> lowest(const Vec3<T>& a, const Vec3<T>& b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

template <class T>
constexpr Vec3<T> highest(const Vec3<T>& a, const Vec3<T>& b) {
    return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

/// The size of the largest component: from 0.58 to 1 times the length, and much cheaper.
template <class T>
constexpr T largest_component(const Vec3<T>& v) {
    return std::max(std::max(abs(v.x), abs(v.y)), abs(v.z));
}

/// The sum of the components' sizes: a cheap bound on the length from above.
template <class T>
constexpr T component_sum(const Vec3<T>& v) {
    return abs(v.x) + abs(v.y) + abs(v.z);
}

/// A vector as its length and direction. The zero vector has a zero direction.
template <class T>
struct Polar {
    T length;
    Direction direction;
};

/// For components of up to 2^62.
Polar<std::int64_t> polar_of_raw(std::int64_t x, std::int64_t y, std::int64_t z);

template <FixedPoint T>
Polar<T> polar(const Vec3<T>& v) {
    const Polar<std::int64_t> raw = polar_of_raw(v.x.raw, v.y.raw, v.z.raw);
    return {T::from_raw(raw.length), raw.direction};
}

template <WideNumber T>
Polar<T> polar(const Vec3<T>& v) {
    using Common = Fixed<typename T::Dim, std::int64_t, 30>;
    const int exponent = largest_component(v).exponent();
    const auto common = [&](T value) { return to<Common>(value.times_power_of_two(-exponent)); };
    const Polar<Common> scaled = polar(Vec3<Common>{common(v.x), common(v.y), common(v.z)});
    return {wide(scaled.length).times_power_of_two(exponent), scaled.direction};
}

template <class T>
T length(const Vec3<T>& v) {
    return polar(v).length;
}

template <class T>
Direction direction_of(const Vec3<T>& v) {
    return polar(v).direction;
}

/// For assertions: whether the length is 1 within 1%. Input is held to 0.1%, so no rounding takes it past this.
bool is_nearly_unit(const Direction& direction);

/// Some direction at a right angle to this one.
Direction perpendicular(const Direction& direction);

}  // namespace crumple::sim
