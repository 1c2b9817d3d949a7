#include "sim/math/vec3.h"

#include <bit>

#include "sim/math/assert.h"

namespace crumple::sim {

Polar<std::int64_t> polar_of_raw(std::int64_t x, std::int64_t y, std::int64_t z) {
    const std::uint64_t bits = magnitude(x) | magnitude(y) | magnitude(z);
    CRUMPLE_ASSERT(bits < std::uint64_t{1} << 63);
    if (bits == 0) return {};
    // With the largest component at 30 bits, short and long vectors get directions that are equally exact.
    const int excess = 34 - std::countl_zero(bits);
    const auto scale = [excess](std::int64_t value) {
        return excess > 0 ? shift_round(value, excess) : value * (std::int64_t{1} << -excess);
    };
    x = scale(x);
    y = scale(y);
    z = scale(z);
    const std::int64_t square = x * x + y * y + z * z;
    CRUMPLE_ASSERT(square >= std::int64_t{1} << 58 && square <= std::int64_t{3} << 60);
    const InverseRoot inverse = inverse_root(static_cast<std::uint64_t>(square));
    const auto unit = [&](std::int64_t value) {
        return Ratio{static_cast<std::int32_t>(shift_round(value * inverse.mantissa, inverse.shift - 30))};
    };
    const std::int64_t size = multiply_shift(square, inverse.mantissa, inverse.shift);
    CRUMPLE_ASSERT(excess < 0 || shift_fits(size, excess));
    return {excess >= 0 ? size << excess : shift_round(size, -excess), {unit(x), unit(y), unit(z)}};
}

bool is_nearly_unit(const Direction& direction) {
    const Direction half = direction / 2;
    return abs(dot(half, half) - 0.25_ratio) < 0.005_ratio;
}

Direction perpendicular(const Direction& direction) {
    // The threshold is no round figure, so that the choice is steady for the directions that scenes are built from.
    return direction_of(abs(direction.x) > 0.61_ratio ? Direction{direction.y, -direction.x, {}}
                                                      : Direction{{}, direction.z, -direction.y});
}

}  // namespace crumple::sim
