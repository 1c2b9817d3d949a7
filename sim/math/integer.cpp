#include "sim/math/integer.h"

#include <array>
#include <bit>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

constexpr int kGuessBits = 10;

// 2^14 / sqrt(x) at the middle of each of the slices of [1/4, 1).
constexpr auto kFirstGuess = [] {
    std::array<std::uint16_t, 1 << kGuessBits> table{};
    std::uint64_t guess = 1 << 15;
    for (std::uint64_t slice = table.size() / 4; slice < table.size(); ++slice) {
        while (guess * guess * (2 * slice + 1) > std::uint64_t{1} << (29 + kGuessBits)) --guess;
        table[static_cast<std::size_t>(slice)] = static_cast<std::uint16_t>(guess);
    }
    return table;
}();

}  // namespace

InverseRoot inverse_root(std::uint64_t x) {
    CRUMPLE_ASSERT(x != 0);
    const int zeros = std::countl_zero(x) & ~1;
    const auto fraction = static_cast<std::int64_t>((x << zeros) >> 32);
    CRUMPLE_ASSERT(fraction >= std::int64_t{1} << 30 && fraction < std::int64_t{1} << 32);
    std::int64_t root = std::int64_t{kFirstGuess[static_cast<std::size_t>(fraction >> (32 - kGuessBits))]} << 16;
    for (int newton_step = 0; newton_step < 2; ++newton_step) {
        const std::int64_t error = (std::int64_t{1} << 32) - ((fraction * shift_round(root * root, 30)) >> 30);
        root += shift_round(root * error, 33);
    }
    // So that its product with any 32-bit value fits.
    CRUMPLE_ASSERT(root > 0 && root < std::int64_t{1} << 32);
    return {root, 62 - zeros / 2};
}

std::uint32_t floor_root(std::uint64_t x) {
    if (x == 0) return 0;
    constexpr std::uint64_t kLargest = std::numeric_limits<std::uint32_t>::max();
    const InverseRoot inverse = inverse_root(x);
    const std::int64_t estimate =
        multiply_shift(static_cast<std::int64_t>(x >> 1), inverse.mantissa, inverse.shift - 1);
    std::uint64_t root = std::min(static_cast<std::uint64_t>(estimate), kLargest);
    while (root * root > x) --root;
    while (root < kLargest && (root + 1) * (root + 1) <= x) ++root;
    return static_cast<std::uint32_t>(root);
}

}  // namespace crumple::sim
