#include "sim/math/rotation.h"

#include "sim/math/assert.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

constexpr std::int64_t product(Ratio a, Ratio b) { return std::int64_t{a.raw} * b.raw; }

// A quarter of the squared length, which fits for any components.
std::uint64_t quarter_square(const Quat& q) {
    std::uint64_t sum = 0;
    for (const Ratio component : {q.x, q.y, q.z, q.w})
        sum += static_cast<std::uint64_t>(product(component, component)) / 4;
    return sum;
}

}  // namespace

Quat operator*(const Quat& a, const Quat& b) {
    // Each sum is at most the product of the two lengths, so it fits if either is a rotation.
    CRUMPLE_ASSERT(is_nearly_unit(a) || is_nearly_unit(b));
    const auto round = [](std::int64_t sum) { return Ratio::from_raw(shift_round(sum, 30)); };
    return {round(product(a.w, b.x) + product(a.x, b.w) + product(a.y, b.z) - product(a.z, b.y)),
            round(product(a.w, b.y) - product(a.x, b.z) + product(a.y, b.w) + product(a.z, b.x)),
            round(product(a.w, b.z) + product(a.x, b.y) - product(a.y, b.x) + product(a.z, b.w)),
            round(product(a.w, b.w) - product(a.x, b.x) - product(a.y, b.y) - product(a.z, b.z))};
}

Quat normalised(const Quat& q) {
    const std::uint64_t square = quarter_square(q);
    if (square < 1 << 20) return {};
    const InverseRoot root = inverse_root(square);
    const auto scale = [&](Ratio value) {
        return Ratio::from_raw(shift_round(value.raw * root.mantissa, root.shift - 29));
    };
    return {scale(q.x), scale(q.y), scale(q.z), scale(q.w)};
}

bool is_unit(const Quat& q) {
    constexpr std::int64_t kUnit = std::int64_t{1} << 58;
    return magnitude(static_cast<std::int64_t>(quarter_square(q)) - kUnit) < kUnit / 50'000;
}

bool is_nearly_unit(const Quat& q) {
    constexpr std::uint64_t kUnit = std::uint64_t{1} << 58;
    const std::uint64_t square = quarter_square(q);
    return square > kUnit - kUnit / 50 && square < kUnit + kUnit / 50;
}

Quat rotation_about(const Direction& axis, Angle angle) {
    const SineCosine half = sine_cosine(angle / 2);
    const Direction part = axis * half.sine;
    return {part.x, part.y, part.z, half.cosine};
}

Quat rotation_by(const Vec3<Angle>& turn) {
    if (largest_component(turn) > 0.03_rad) {
        const Polar<Angle> whole = polar(turn);
        return rotation_about(whole.direction, whole.length);
    }
    // Nearly every turn within a tick is this small, and a few terms of the series are exact for it.
    const Direction half = to<Ratio>(turn / 2);
    const Ratio square = dot(half, half);
    const Direction part = half * (Ratio::one() - square / 6);
    return {part.x, part.y, part.z, Ratio::one() - square / 2 + square * square / 24};
}

Quat rotation_from_euler(const Vec3<Angle>& angles) {
    return normalised(rotation_about(kAxisZ, angles.z) * rotation_about(kAxisY, angles.y) *
                      rotation_about(kAxisX, angles.x));
}

Basis basis_of(const Quat& q) {
    CRUMPLE_ASSERT(is_nearly_unit(q));
    const auto twice = [](std::int64_t sum) { return Ratio{static_cast<std::int32_t>(shift_round(sum, 29))}; };
    constexpr std::int64_t kHalf = std::int64_t{1} << 59;
    const std::int64_t xx = product(q.x, q.x), yy = product(q.y, q.y), zz = product(q.z, q.z);
    const std::int64_t xy = product(q.x, q.y), xz = product(q.x, q.z), yz = product(q.y, q.z);
    const std::int64_t wx = product(q.w, q.x), wy = product(q.w, q.y), wz = product(q.w, q.z);
    return {{twice(kHalf - yy - zz), twice(xy + wz), twice(xz - wy)},
            {twice(xy - wz), twice(kHalf - xx - zz), twice(yz + wx)},
            {twice(xz + wy), twice(yz - wx), twice(kHalf - xx - yy)}};
}

}  // namespace crumple::sim
