// The arithmetic of the joint solver. A joint's arms can be far longer than its bodies, which 32 bits have no room for,
// and Wide is too slow.
#pragma once

#include <array>
#include <bit>

#include "sim/math/assert.h"
#include "sim/math/vec3.h"

namespace crumple::sim {

/// How many results have not fitted a Fine on this thread. Only a build with assertions counts, and only tests read it.
inline thread_local std::uint64_t wrapped_fines = 0;

/// raw / 2^32, so it holds up to 2^31. Products have 128 bits until they are summed, so only results need fit.
///
/// As for contacts (contact_batch.h), impulses are divided by the reduced mass and what is angular is multiplied by a
/// lever, which leaves speeds and plain numbers. Their sizes are at most about:
///
///     A body's speed or movement     2^11   They are a Speed and a Displacement
///     An arm, in its body's scale    2^17   limits::kJointReach, on a body of limits::kMinMovingSize
///     The speed at a joint           2^29   The product of those two, for both bodies
///     A response                     2^20   BodyCoupling scales a greater one down
///     Its reciprocal                 2^24   FineDivisor; a joint's linear response is at least 1
///     A stored impulse               2^16   ActiveJoint holds it there; this is 1,000 t hanging from 1 kg
///     A strength or a budget         2^27   kLimit, which leaves room to add 15
///
/// An impulse is a speed over a response, and changes speeds by that response again, so while the solver converges,
/// what it works out stays near the size of the speeds. It can diverge, on slender bodies that spin fast at the end of
/// long arms, and an impulse then grows without bound. Saturating each result would add 40% to the solver's
/// instructions, so one that does not fit wraps: that is deterministic, and bodies' speeds are still held to their
/// limits. A valid scene can get there, so it is counted and not asserted. Tests fail if an ordinary scene adds to the
/// count.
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
    constexpr Fine shifted(int power) const {
        CRUMPLE_ASSERT(power > -64 && power < 63);
        if constexpr (kHasAssertions) note_fit(power < 0 || shift_fits(raw, power));
        return {power >= 0 ? raw << power : raw >> -power};
    }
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
    friend constexpr Fine operator+(Fine a, Fine b) {
        // A sum has wrapped if its sign is that of neither term.
        const Fine sum = of_bits(a.bits() + b.bits());
        if constexpr (kHasAssertions) note_fit(((sum.raw ^ a.raw) & (sum.raw ^ b.raw)) >= 0);
        return sum;
    }
    friend constexpr Fine operator-(Fine a, Fine b) {
        const Fine difference = of_bits(a.bits() - b.bits());
        if constexpr (kHasAssertions) note_fit(((difference.raw ^ a.raw) & (a.raw ^ b.raw)) >= 0);
        return difference;
    }
    /// It rounds down.
    friend constexpr Fine operator*(Fine a, Fine b) { return of_products(product(a, b)); }

    // Products that are to be added are kept whole, which is quicker than shortening each.
#ifdef __SIZEOF_INT128__
    using Products = __uint128_t;
    static constexpr Products product(Fine a, Fine b) {
        return static_cast<Products>(static_cast<__int128_t>(a.raw) * b.raw);
    }
    static constexpr Fine of_products(Products sum) {
        if constexpr (kHasAssertions) note_fit((sum + (Products{1} << (63 + kBits))) >> (64 + kBits) == 0);
        return of_bits(static_cast<std::uint64_t>(sum >> kBits));
    }
#else
    using Products = Int128;
    static constexpr Products product(Fine a, Fine b) { return multiply_exactly(a.raw, b.raw); }
    static constexpr Fine of_products(Products sum) {
        if constexpr (kHasAssertions) note_fit(fits_64_bits(sum, kBits));
        return of_bits(static_cast<std::uint64_t>(sum.high) << (64 - kBits) | sum.low >> kBits);
    }
#endif

    friend constexpr Fine abs(Fine a) { return a.raw < 0 ? -a : a; }

private:
    static constexpr void note_fit(bool fits) {
        if (!fits) ++wrapped_fines;
    }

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
        CRUMPLE_ASSERT(mantissa >= std::int64_t{1} << 30 && mantissa <= std::int64_t{1} << 31);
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
