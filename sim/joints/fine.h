// The arithmetic of joints that are solved together. 32 bits have no room for their range, and Wide is too slow.
#pragma once

#include "sim/math/vec3.h"

namespace crumple::sim {

/// raw / 2^40. Every result saturates at 2^21 in size, so none can wrap. Products have 128 bits until they are summed.
struct Fine {
    static constexpr int kBits = 40;
    static constexpr std::int64_t kLimit = std::int64_t{1} << 61;

    std::int64_t raw = 0;

    static constexpr Fine one() { return {std::int64_t{1} << kBits}; }
    static constexpr Fine largest() { return {kLimit}; }
    /// The number of SI units.
    template <class Unit>
    static constexpr Fine of(Wide<Unit> value) {
        return Fine{value.mantissa()}.shifted(value.exponent() + kBits);
    }
    /// The number of SI units, times 2^power.
    template <FixedPoint T>
    static constexpr Fine of(T value, int power = 0) {
        return held(value.raw).shifted(kBits - T::kFractionBits + power);
    }

    /// Times 2^power. It rounds down.
    constexpr Fine shifted(int power) const {
        if (power <= 0) return {power > -63 ? raw >> -power : 0};
        power = std::min(power, 61);
        return {std::clamp(raw, -(kLimit >> power), kLimit >> power) * (std::int64_t{1} << power)};
    }
    constexpr Number number() const { return Number::scaled(raw, -kBits); }
    /// Times 2^power, rounded to nearest.
    constexpr Speed speed(int power = 0) const {
        return Speed::from_raw(shift_round(raw, kBits - Speed::kFractionBits - power));
    }

    friend constexpr auto operator<=>(Fine, Fine) = default;
    friend constexpr Fine operator-(Fine a) { return {-a.raw}; }
    friend constexpr Fine operator+(Fine a, Fine b) { return held(a.raw + b.raw); }
    friend constexpr Fine operator-(Fine a, Fine b) { return held(a.raw - b.raw); }
    friend constexpr Fine operator*(Fine a, Fine b) { return of_products(product(a, b)); }
    friend constexpr Fine operator*(Fine a, Number b) {
        // The mantissa counts as a Fine from 1/2 to 1.
        constexpr int kMantissaBits = 30;
        const Fine mantissa{b.mantissa() * (std::int64_t{1} << (kBits - kMantissaBits))};
        const int power = b.exponent() + kMantissaBits;
        return power > 0 ? a.shifted(power - 1) * mantissa.shifted(1) : (a * mantissa).shifted(power);
    }
    friend constexpr Fine abs(Fine a) { return a.raw < 0 ? -a : a; }

    // A sum of products has room for 31 of the largest, or for 2^26 in which one factor is at most 1.
#ifdef __SIZEOF_INT128__
    using Products = __int128_t;
    static constexpr Products product(Fine a, Fine b) { return static_cast<Products>(a.raw) * b.raw; }
    static constexpr Fine of_products(Products sum) {
        return of_halves(static_cast<std::int64_t>(sum >> 64), static_cast<std::uint64_t>(sum));
    }
#else
    using Products = Int128;
    static constexpr Products product(Fine a, Fine b) { return multiply_exactly(a.raw, b.raw); }
    static constexpr Fine of_products(Products sum) { return of_halves(sum.high, sum.low); }
#endif

private:
    static constexpr Fine held(std::int64_t value) { return {std::clamp(value, -kLimit, kLimit)}; }
    static constexpr Fine of_halves(std::int64_t high, std::uint64_t low) {
        constexpr std::int64_t kHighLimit = kLimit >> (64 - kBits);
        if (high >= kHighLimit || high < -kHighLimit) return {high > 0 ? kLimit : -kLimit};
        return {Int128::wrapped(Int128::bits(high) << (64 - kBits) | low >> kBits)};
    }
};

struct FineVector {
    Fine x, y, z;

    template <FixedPoint T>
    static constexpr FineVector of(const Vec3<T>& v, int power = 0) {
        return {Fine::of(v.x, power), Fine::of(v.y, power), Fine::of(v.z, power)};
    }

    constexpr Fine& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
    constexpr Fine operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
    constexpr Fine largest() const { return std::max(std::max(abs(x), abs(y)), abs(z)); }
    constexpr Velocity velocity(int power = 0) const { return {x.speed(power), y.speed(power), z.speed(power)}; }
    /// Its squared length, which a Fine may have no room for.
    constexpr Number square() const {
        constexpr int kSpare = 10;
        if (largest() < Fine::one().shifted(kSpare - 1)) return dot(*this, *this).number();
        const FineVector less{x.shifted(-kSpare - 2), y.shifted(-kSpare - 2), z.shifted(-kSpare - 2)};
        return dot(less, less).number().times_power_of_two(2 * kSpare + 4);
    }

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
    friend constexpr FineVector operator*(const FineVector& v, Number factor) {
        return {v.x * factor, v.y * factor, v.z * factor};
    }
    friend constexpr Fine::Products products_of(const FineVector& a, const FineVector& b) {
        return Fine::product(a.x, b.x) + Fine::product(a.y, b.y) + Fine::product(a.z, b.z);
    }
    friend constexpr Fine dot(const FineVector& a, const FineVector& b) { return Fine::of_products(products_of(a, b)); }
    friend constexpr FineVector cross(const FineVector& a, const FineVector& b) {
        const auto term = [](Fine p, Fine q, Fine r, Fine s) {
            return Fine::of_products(Fine::product(p, q) - Fine::product(r, s));
        };
        return {term(a.y, b.z, a.z, b.y), term(a.z, b.x, a.x, b.z), term(a.x, b.y, a.y, b.x)};
    }
};

/// The number of SI units in a quantity.
template <Quantity T>
constexpr Number number_of(T value) {
    return Number::scaled(wide(value).mantissa(), wide(value).exponent());
}

/// That many SI units.
template <WideNumber T>
constexpr T in_units(Number value) {
    return T::scaled(value.mantissa(), value.exponent());
}

/// For a value above 0.
inline Number inverse_square_root(Number value) {
    CRUMPLE_ASSERT(value > Number{});
    const int odd = value.exponent() & 1;
    const InverseRoot root = inverse_root(static_cast<std::uint64_t>(value.mantissa()) << odd);
    return Number::scaled(root.mantissa, -root.shift - (value.exponent() - odd) / 2);
}

}  // namespace crumple::sim
