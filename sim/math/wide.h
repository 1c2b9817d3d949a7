#pragma once

#include <bit>
#include <compare>
#include <cstdint>

#include "sim/math/fixed.h"

namespace crumple::sim {

/// mantissa * 2^exponent, to 30 bits at any magnitude: for masses, inertias and forces, which no one scale can hold.
/// Products and quotients carry their dimension. It is several times slower than Fixed, so hot loops avoid it.
template <class Unit>
class Wide {
public:
    using Dim = Unit;
    /// Values saturate above 2^kMaxExponent, and vanish below 2^-kMaxExponent.
    static constexpr int kMaxExponent = 1000;

    constexpr Wide() = default;
    template <class Rep, int Bits>
    constexpr Wide(Fixed<Unit, Rep, Bits> value) : Wide(scaled(value.raw, -Bits)) {}

    /// mantissa * 2^exponent SI units. It accepts any pair, so a decoder can pass on what it read.
    static constexpr Wide scaled(std::int64_t mantissa, std::int64_t exponent) {
        Wide result;
        if (mantissa == 0) return result;
        std::uint64_t size = magnitude(mantissa);
        const int zeros = std::countl_zero(size);
        size = (((size << zeros) >> (63 - kBits)) + 1) >> 1;
        const int carry = static_cast<int>(size >> kBits);
        exponent = std::clamp<std::int64_t>(exponent, -2 * kMaxExponent, 2 * kMaxExponent) + 64 - kBits - zeros + carry;
        if (exponent < -kMaxExponent) return result;
        const auto digits = static_cast<std::int32_t>(size >> carry);
        result.mantissa_ = mantissa < 0 ? -digits : digits;
        result.exponent_ = static_cast<std::int32_t>(std::min<std::int64_t>(exponent, kMaxExponent));
        return result;
    }
    /// numerator / denominator SI units.
    static constexpr Wide of(std::int64_t numerator, std::int64_t denominator = 1) {
        return quotient(scaled(numerator, 0), scaled(denominator, 0));
    }
    static constexpr Wide largest() { return scaled(1, 2 * kMaxExponent); }

    /// a * b, whatever their dimensions. It is scaled() of the mantissas' product, whose size is known within a bit.
    template <class A, class B>
    static constexpr Wide product(Wide<A> a, Wide<B> b) {
        const std::int64_t exact = std::int64_t{a.mantissa()} * b.mantissa();
        const int exponent = a.exponent() + b.exponent();
        if (exact == 0) return {};
        if (exponent < -kMaxExponent || exponent > kMaxExponent - 2 * kBits) return scaled(exact, exponent);
        const int dropped = kBits - 1 + static_cast<int>(magnitude(exact) >> (2 * kBits - 1));
        const std::uint64_t size = ((magnitude(exact) >> (dropped - 1)) + 1) >> 1;
        const int carry = static_cast<int>(size >> kBits);
        const auto digits = static_cast<std::int32_t>(size >> carry);
        Wide result;
        result.mantissa_ = exact < 0 ? -digits : digits;
        result.exponent_ = exponent + dropped + carry;
        return result;
    }

    /// a / b, whatever their dimensions. Dividing by zero saturates, and 0 / 0 is 0.
    template <class A, class B>
    static constexpr Wide quotient(Wide<A> a, Wide<B> b) {
        if (b.mantissa() == 0) return scaled(a.mantissa(), 2 * kMaxExponent);
        return scaled(std::int64_t{a.mantissa()} * (std::int64_t{1} << 32) / b.mantissa(),
                      a.exponent() - b.exponent() - 32);
    }

    constexpr std::int32_t mantissa() const { return mantissa_; }
    constexpr std::int32_t exponent() const { return exponent_; }
    constexpr Wide times_power_of_two(int power) const { return scaled(mantissa_, exponent_ + power); }

    friend constexpr bool operator==(Wide, Wide) = default;
    friend constexpr std::strong_ordering operator<=>(Wide a, Wide b) { return a.rank() <=> b.rank(); }
    friend constexpr Wide operator-(Wide a) {
        a.mantissa_ = -a.mantissa_;
        return a;
    }
    friend constexpr Wide operator+(Wide a, Wide b) {
        if (a.mantissa_ == 0) return b;
        if (b.mantissa_ == 0) return a;
        if (a.exponent_ < b.exponent_) std::swap(a, b);
        const int gap = a.exponent_ - b.exponent_;
        if (gap > 32) return a;
        return scaled(a.mantissa_ * (std::int64_t{1} << gap) + b.mantissa_, b.exponent_);
    }
    friend constexpr Wide operator-(Wide a, Wide b) { return a + -b; }
    friend constexpr Wide operator*(Wide a, int factor) {
        return scaled(std::int64_t{a.mantissa_} * factor, a.exponent_);
    }
    friend constexpr Wide operator/(Wide a, int divisor) { return quotient(a, scaled(divisor, 0)); }
    friend constexpr Wide abs(Wide a) { return a.mantissa_ < 0 ? -a : a; }
    constexpr Wide& operator+=(Wide other) { return *this = *this + other; }
    constexpr Wide& operator-=(Wide other) { return *this = *this - other; }

private:
    static constexpr int kBits = 30;

    constexpr std::int64_t rank() const {
        const std::int64_t scale = std::int64_t{exponent_ + kMaxExponent} << kBits;
        return mantissa_ == 0 ? 0 : mantissa_ + (mantissa_ < 0 ? -scale : scale);
    }

    std::int32_t mantissa_ = 0;  // 0, or 2^29 to 2^30 in size
    std::int32_t exponent_ = 0;
};

template <class T>
concept WideNumber = std::same_as<T, Wide<typename T::Dim>>;

template <class T>
concept Quantity = FixedPoint<T> || WideNumber<T>;

template <Quantity T>
constexpr Wide<typename T::Dim> wide(T value) {
    return value;
}

template <class A, class B, int Power>
using CombinedDimension = Dimension<A::kKilograms + Power * B::kKilograms, A::kMetres + Power * B::kMetres,
                                    A::kSeconds + Power * B::kSeconds>;

template <Quantity A, Quantity B>
    requires WideNumber<A> || WideNumber<B>
constexpr auto operator*(A a, B b) {
    return Wide<CombinedDimension<typename A::Dim, typename B::Dim, 1>>::product(wide(a), wide(b));
}

template <Quantity A, Quantity B>
constexpr auto operator/(A a, B b) {
    return Wide<CombinedDimension<typename A::Dim, typename B::Dim, -1>>::quotient(wide(a), wide(b));
}

/// The root of a negative value is 0.
template <class D>
    requires(D::kKilograms % 2 == 0 && D::kMetres % 2 == 0 && D::kSeconds % 2 == 0)
auto square_root(Wide<D> value) {
    using Root = Wide<Dimension<D::kKilograms / 2, D::kMetres / 2, D::kSeconds / 2>>;
    if (value.mantissa() <= 0) return Root{};
    const int shift = 32 + (value.exponent() & 1);
    return Root::scaled(floor_root(static_cast<std::uint64_t>(value.mantissa()) << shift),
                        (value.exponent() - shift) / 2);
}

/// Rounds to a fixed scale. A 32-bit result saturates at its limit, and a 64-bit one near 2^60.
template <FixedPoint To>
constexpr To to(Wide<typename To::Dim> value) {
    const int shift = value.exponent() + To::kFractionBits;
    if (shift >= 0) return To::from_raw(value.mantissa() * (std::int64_t{1} << std::min(shift, 30)));
    return To::from_raw(shift_round(value.mantissa(), std::min(-shift, 62)));
}

template <WideNumber To, Quantity From>
constexpr To to(From value) {
    return value;
}

}  // namespace crumple::sim
