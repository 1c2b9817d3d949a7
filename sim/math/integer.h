// The integer operations under every number type. Rounding is to nearest, with halves going up.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "sim/math/assert.h"

namespace crumple::sim {

/// value / 2^bits, for bits in 1..63.
constexpr std::int64_t shift_round(std::int64_t value, int bits) {
    CRUMPLE_ASSERT(bits >= 1 && bits <= 63);
    return ((value >> (bits - 1)) + 1) >> 1;
}

template <class Rep>
constexpr Rep saturate(std::int64_t value) {
    // Symmetric, so that negating a saturated value is safe.
    constexpr std::int64_t kLimit = std::numeric_limits<Rep>::max();
    return static_cast<Rep>(std::clamp(value, -kLimit, kLimit));
}

constexpr std::uint64_t magnitude(std::int64_t value) {
    return value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

/// A signed 128-bit integer for exact products and their sums. 32-bit ARM has no built-in one.
struct Int128 {
    std::int64_t high = 0;
    std::uint64_t low = 0;

    friend constexpr auto operator<=>(const Int128&, const Int128&) = default;

    friend constexpr Int128 operator+(Int128 a, Int128 b) {
        const std::uint64_t sum = a.low + b.low;
        return {wrapped(bits(a.high) + bits(b.high) + (sum < a.low ? 1 : 0)), sum};
    }
    friend constexpr Int128 operator-(Int128 a, Int128 b) {
        return {wrapped(bits(a.high) - bits(b.high) - (a.low < b.low ? 1 : 0)), a.low - b.low};
    }

    // Sums wrap around, as those of the built-in unsigned type do.
    static constexpr std::uint64_t bits(std::int64_t value) { return static_cast<std::uint64_t>(value); }
    static constexpr std::int64_t wrapped(std::uint64_t value) { return static_cast<std::int64_t>(value); }
};

constexpr Int128 multiply_by_halves(std::int64_t a, std::int64_t b) {
    constexpr std::uint64_t kHalf = 0xffffffff;
    const std::uint64_t x = magnitude(a);
    const std::uint64_t y = magnitude(b);
    const std::uint64_t low = (x & kHalf) * (y & kHalf);
    const std::uint64_t middle = (x >> 32) * (y & kHalf) + (low >> 32);
    const std::uint64_t carry = (x & kHalf) * (y >> 32) + (middle & kHalf);
    const Int128 product{static_cast<std::int64_t>((x >> 32) * (y >> 32) + (middle >> 32) + (carry >> 32)),
                         (carry << 32) | (low & kHalf)};
    return (a < 0) == (b < 0) ? product : Int128{} - product;
}

constexpr Int128 multiply_exactly(std::int64_t a, std::int64_t b) {
#ifdef __SIZEOF_INT128__
    const __int128_t product = static_cast<__int128_t>(a) * b;
    return {static_cast<std::int64_t>(product >> 64), static_cast<std::uint64_t>(product)};
#else
    return multiply_by_halves(a, b);
#endif
}

/// Whether value / 2^bits fits in 64 bits, for bits in 0..63.
constexpr bool fits_64_bits(Int128 value, int bits = 0) {
    return value.high >> bits ==
           Int128::wrapped((Int128::bits(value.high) << (63 - bits) << 1) | (value.low >> bits)) >> 63;
}

constexpr bool product_fits(std::int64_t a, std::int64_t b) { return fits_64_bits(multiply_exactly(a, b)); }

/// Whether value * 2^bits fits in 64 bits.
constexpr bool shift_fits(std::int64_t value, int bits) {
    return bits >= 0 && bits < 63 && (value << bits) >> bits == value;
}

/// a * b / 2^bits, for bits in 1..63. The result must fit in 64 bits; the product need not.
constexpr std::int64_t multiply_shift(std::int64_t a, std::int64_t b, int bits) {
    CRUMPLE_ASSERT(bits >= 1 && bits <= 63);
    const Int128 sum = multiply_exactly(a, b) + Int128{0, std::uint64_t{1} << (bits - 1)};
    CRUMPLE_ASSERT(fits_64_bits(sum, bits));
    return static_cast<std::int64_t>((static_cast<std::uint64_t>(sum.high) << (64 - bits)) | (sum.low >> bits));
}

/// a / b with halves going away from zero. b is not 0.
constexpr std::int64_t divide_round(std::int64_t a, std::int64_t b) {
    CRUMPLE_ASSERT(b != 0);
    return ((a < 0) == (b < 0) ? a + b / 2 : a - b / 2) / b;
}

/// 1 / sqrt(x) is mantissa / 2^shift, good to 2 parts in 10^9.
struct InverseRoot {
    std::int64_t mantissa;  ///< 2^30 to 2^31
    int shift;
};

/// x is not 0.
InverseRoot inverse_root(std::uint64_t x);

/// The exact square root, rounded down.
std::uint32_t floor_root(std::uint64_t x);

}  // namespace crumple::sim
