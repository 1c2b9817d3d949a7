// The arithmetic of the joint solver. A joint's arms can be far longer than its bodies, which 32 bits have no room for,
// and Wide is too slow.
#pragma once

#include <array>
#include <bit>

#include "sim/math/vec3.h"

namespace crumple::sim {

/// raw / 2^32. The limits on joints keep values far inside its range. Checking each result would double the solver's
/// time, so one that is outside wraps around: that is safe and deterministic, and bodies' speeds still saturate.
struct Fine {
    static constexpr int kBits = 32;
    static constexpr std::int64_t kLimit = std::int64_t{1} << 59;

    std::int64_t raw = 0;

    static constexpr Fine one() { return {std::int64_t{1} << kBits}; }
    static constexpr Fine largest() { return {kLimit}; }
    /// The number of SI units. It saturates.
    template <class Unit>
    static constexpr Fine of(Wide<Unit> value) {
        return {std::clamp(to<Fixed<Unit, std::int64_t, kBits>>(value).raw, -kLimit, kLimit)};
    }
    /// The number of SI units in a product, held within a bound. It is quicker than making the product first.
    template <class A, class B>
    static constexpr Fine of_product(Wide<A> a, Wide<B> b, Fine bound) {
        const std::int64_t mantissa = std::int64_t{a.mantissa()} * b.mantissa();
        // The mantissa has 59 or 60 bits, unless it is 0.
        const int shift = std::clamp(-(a.exponent() + b.exponent() + kBits), 0, 63);
        return {std::clamp(shift == 0 ? mantissa * 4 : shift_round(mantissa, shift), -bound.raw, bound.raw)};
    }

    /// The number of SI units, times 2^power.
    template <FixedPoint T>
    static constexpr Fine of(T value, int power = 0) {
        return Fine{value.raw}.shifted(kBits - T::kFractionBits + power);
    }

    /// Times 2^power.
    constexpr Fine shifted(int power) const { return {power >= 0 ? raw << power : raw >> -power}; }
    /// That many of a unit.
    template <class Unit>
    constexpr Wide<Unit> of_unit(Wide<Unit> unit) const {
        const int spare = std::max(order(), 0);
        return Wide<Unit>::scaled((raw >> spare) * unit.mantissa(), unit.exponent() + spare - kBits);
    }
    constexpr Number number() const { return Number::scaled(raw, -kBits); }
    /// Its size is under 2 to this power.
    constexpr int order() const { return 64 - std::countl_zero(magnitude(raw)) - kBits; }

    friend constexpr auto operator<=>(Fine, Fine) = default;
    friend constexpr Fine operator-(Fine a) { return Fine{} - a; }
    friend constexpr Fine operator+(Fine a, Fine b) { return of_bits(a.bits() + b.bits()); }
    friend constexpr Fine operator-(Fine a, Fine b) { return of_bits(a.bits() - b.bits()); }
    /// It rounds down.
    friend constexpr Fine operator*(Fine a, Fine b) { return of_products(product(a, b)); }

    // Products that are to be added are kept whole, which is quicker than shortening each.
#ifdef __SIZEOF_INT128__
    using Products = __uint128_t;
    static constexpr Products product(Fine a, Fine b) {
        return static_cast<Products>(static_cast<__int128_t>(a.raw) * b.raw);
    }
    static constexpr Fine of_products(Products sum) { return of_bits(static_cast<std::uint64_t>(sum >> kBits)); }
#else
    using Products = Int128;
    static constexpr Products product(Fine a, Fine b) { return multiply_exactly(a.raw, b.raw); }
    static constexpr Fine of_products(Products sum) {
        return of_bits(static_cast<std::uint64_t>(sum.high) << (64 - kBits) | sum.low >> kBits);
    }
#endif

    friend constexpr Fine abs(Fine a) { return a.raw < 0 ? -a : a; }

private:
    static constexpr Fine of_bits(std::uint64_t bits) { return {static_cast<std::int64_t>(bits)}; }
    constexpr std::uint64_t bits() const { return static_cast<std::uint64_t>(raw); }
};

constexpr Fine within(Fine value, Fine bound) { return {std::min(std::max(value.raw, (-bound).raw), bound.raw)}; }

/// Divides by a positive number, to 30 bits however large it is.
class FineDivisor {
public:
    FineDivisor() = default;
    /// A value under 2^-24 counts as that.
    explicit constexpr FineDivisor(Fine value) {
        constexpr int kLeastOrder = -24;
        value = std::max(value, Fine::one().shifted(kLeastOrder));
        // Both factors of a quotient are Fine, so a large divisor's zeros are shifted in afterwards.
        const int order = value.order();
        const std::int64_t mantissa = (std::int64_t{1} << 62) / value.shifted(-order).raw;
        reciprocal_ = Fine{mantissa * 4}.shifted(std::max(-order, 0));
        shift_ = std::max(order, 0);
    }

    friend constexpr Fine operator/(Fine value, const FineDivisor& divisor) {
        return {(value * divisor.reciprocal_).raw >> divisor.shift_};
    }

private:
    Fine reciprocal_;
    int shift_ = 0;
};

struct FineVector {
    Fine x, y, z;

    template <class T, class... Power>
    static constexpr FineVector of(const Vec3<T>& v, Power... power) {
        return {Fine::of(v.x, power...), Fine::of(v.y, power...), Fine::of(v.z, power...)};
    }

    constexpr FineVector shifted(int power) const { return {x.shifted(power), y.shifted(power), z.shifted(power)}; }
    template <class Unit>
    constexpr Vec3<Wide<Unit>> of_unit(Wide<Unit> unit) const {
        return {x.of_unit(unit), y.of_unit(unit), z.of_unit(unit)};
    }
    constexpr Fine largest() const { return std::max(std::max(abs(x), abs(y)), abs(z)); }

    friend constexpr FineVector operator-(const FineVector& a) { return {-a.x, -a.y, -a.z}; }
    friend constexpr FineVector operator+(const FineVector& a, const FineVector& b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z};
    }
    friend constexpr FineVector operator-(const FineVector& a, const FineVector& b) {
        return {a.x - b.x, a.y - b.y, a.z - b.z};
    }
    friend constexpr FineVector operator*(const FineVector& v, Fine factor) {
        return {v.x * factor, v.y * factor, v.z * factor};
    }
    friend constexpr Fine dot(const FineVector& a, const FineVector& b) {
        return Fine::of_products(Fine::product(a.x, b.x) + Fine::product(a.y, b.y) + Fine::product(a.z, b.z));
    }
    friend constexpr FineVector cross(const FineVector& a, const FineVector& b) {
        const auto term = [](Fine p, Fine q, Fine r, Fine s) {
            return Fine::of_products(Fine::product(p, q) - Fine::product(r, s));
        };
        return {term(a.y, b.z, a.z, b.y), term(a.z, b.x, a.x, b.z), term(a.x, b.y, a.y, b.x)};
    }
};

constexpr FineVector within(const FineVector& v, Fine bound) {
    return {within(v.x, bound), within(v.y, bound), within(v.z, bound)};
}

/// By rows.
struct FineMatrix {
    FineVector x, y, z;

    constexpr FineMatrix transposed() const { return {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}; }
    constexpr FineMatrix shifted(int power) const { return {x.shifted(power), y.shifted(power), z.shifted(power)}; }
    /// Of each row with the vector.
    constexpr FineMatrix crossed(const FineVector& v) const { return {cross(x, v), cross(y, v), cross(z, v)}; }

    friend constexpr FineMatrix operator+(const FineMatrix& a, const FineMatrix& b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z};
    }
    friend constexpr FineMatrix operator*(const FineMatrix& m, Fine factor) {
        return {m.x * factor, m.y * factor, m.z * factor};
    }
    friend constexpr FineVector operator*(const FineMatrix& m, const FineVector& v) {
        return {dot(m.x, v), dot(m.y, v), dot(m.z, v)};
    }
};

/// Divides by a symmetric, positive definite matrix, through its LDL^T factors.
class FineMatrixDivisor {
public:
    FineMatrixDivisor() = default;
    explicit constexpr FineMatrixDivisor(const FineMatrix& m) : x_(m.x.x), yx_(m.y.x / x_), zx_(m.z.x / x_) {
        y_ = FineDivisor(m.y.y - yx_ * m.y.x);
        const Fine rest = m.z.y - zx_ * m.y.x;
        zy_ = rest / y_;
        z_ = FineDivisor(m.z.z - zx_ * m.z.x - zy_ * rest);
    }

    friend constexpr FineVector operator/(const FineVector& v, const FineMatrixDivisor& m) {
        const Fine rest = v.y - m.yx_ * v.x;
        const Fine z = (v.z - m.zx_ * v.x - m.zy_ * rest) / m.z_;
        const Fine y = rest / m.y_ - m.zy_ * z;
        return {v.x / m.x_ - m.yx_ * y - m.zx_ * z, y, z};
    }

private:
    FineDivisor x_, y_, z_;
    Fine yx_, zx_, zy_;
};

}  // namespace crumple::sim
