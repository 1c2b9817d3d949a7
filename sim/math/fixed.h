#pragma once

#include <compare>
#include <concepts>
#include <cstdint>

#include "sim/math/assert.h"
#include "sim/math/integer.h"

namespace crumple::sim {

/// Powers of kilograms, metres and seconds. Radians count as plain numbers.
template <int Kilograms, int Metres, int Seconds>
struct Dimension {
    static constexpr int kKilograms = Kilograms;
    static constexpr int kMetres = Metres;
    static constexpr int kSeconds = Seconds;
};

using Dimensionless = Dimension<0, 0, 0>;

/// The value raw / 2^FractionBits, in SI units. 32-bit types saturate; 64-bit ones have room for every stated range.
template <class Unit, class Integer, int FractionBits>
struct Fixed {
    using Dim = Unit;
    using Rep = Integer;
    static constexpr int kFractionBits = FractionBits;

    Rep raw = 0;

    static constexpr Fixed from_raw(std::int64_t value) {
        if constexpr (sizeof(Rep) == sizeof(value)) {
            return {value};
        } else {
            return {saturate<Rep>(value)};
        }
    }
    /// numerator / denominator SI units.
    static constexpr Fixed of(std::int64_t numerator, std::int64_t denominator = 1) {
        CRUMPLE_ASSERT(shift_fits(numerator, FractionBits));
        return from_raw(divide_round(numerator * (std::int64_t{1} << FractionBits), denominator));
    }
    static constexpr Fixed one() { return {Rep{1} << FractionBits}; }

    friend constexpr auto operator<=>(Fixed, Fixed) = default;
    friend constexpr Fixed operator-(Fixed a) { return from_raw(-std::int64_t{a.raw}); }
    friend constexpr Fixed operator+(Fixed a, Fixed b) { return from_raw(std::int64_t{a.raw} + b.raw); }
    friend constexpr Fixed operator-(Fixed a, Fixed b) { return from_raw(std::int64_t{a.raw} - b.raw); }
    friend constexpr Fixed operator*(Fixed a, int factor) {
        CRUMPLE_ASSERT(sizeof(Rep) < sizeof(std::int64_t) || product_fits(a.raw, factor));
        return from_raw(std::int64_t{a.raw} * factor);
    }
    friend constexpr Fixed operator/(Fixed a, int divisor) { return from_raw(divide_round(a.raw, divisor)); }
    friend constexpr Fixed abs(Fixed a) { return a.raw < 0 ? -a : a; }
    constexpr Fixed& operator+=(Fixed other) { return *this = *this + other; }
    constexpr Fixed& operator-=(Fixed other) { return *this = *this - other; }
};

template <class T>
concept FixedPoint = std::same_as<T, Fixed<typename T::Dim, typename T::Rep, T::kFractionBits>>;

/// Scaling by a plain number keeps the left side's type. Other products go through wide().
template <FixedPoint T, class Rep, int Bits>
constexpr T operator*(T value, Fixed<Dimensionless, Rep, Bits> factor) {
    if constexpr (sizeof(T) + sizeof(Rep) <= sizeof(std::int64_t)) {
        return T::from_raw(shift_round(std::int64_t{value.raw} * factor.raw, Bits));
    } else {
        return T::from_raw(multiply_shift(value.raw, factor.raw, Bits));
    }
}

/// The same value at another scale.
template <FixedPoint To, class Rep, int Bits>
constexpr To to(Fixed<typename To::Dim, Rep, Bits> value) {
    if constexpr (Bits > To::kFractionBits) {
        return To::from_raw(shift_round(value.raw, Bits - To::kFractionBits));
    } else {
        CRUMPLE_ASSERT(shift_fits(value.raw, To::kFractionBits - Bits));
        return To::from_raw(std::int64_t{value.raw} * (std::int64_t{1} << (To::kFractionBits - Bits)));
    }
}

}  // namespace crumple::sim
