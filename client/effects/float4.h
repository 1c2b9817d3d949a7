// Four floats in one register, through the vector extension that g++ and clang have for every processor.
// A point or direction is x, y, z and a fourth lane that these functions ignore or leave 0.
#pragma once

#include <array>
#include <cmath>
#include <cstring>

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

namespace crumple::client {

using Float4 = float __attribute__((vector_size(16)));

inline constexpr Float4 kUp = {0, 1, 0, 0};
inline constexpr Float4 kNoRotation = {0, 0, 0, 1};

inline Float4 splat(float value) { return Float4{value, value, value, value}; }
inline Float4 lowest(Float4 a, Float4 b) { return a < b ? a : b; }
inline Float4 highest(Float4 a, Float4 b) { return a > b ? a : b; }

inline Float4 square_roots(Float4 v) {
#if defined(__SSE__)
    return _mm_sqrt_ps(v);
#else
    return Float4{std::sqrt(v[0]), std::sqrt(v[1]), std::sqrt(v[2]), std::sqrt(v[3])};
#endif
}

/// These two need no alignment.
inline Float4 load4(const float* from) {
    Float4 v;
    std::memcpy(&v, from, sizeof v);
    return v;
}
inline void store4(float* to, Float4 v) { std::memcpy(to, &v, sizeof v); }

inline Float4 to_float4(const std::array<float, 3>& v) { return Float4{v[0], v[1], v[2], 0}; }
inline std::array<float, 3> to_array(Float4 v) { return {v[0], v[1], v[2]}; }

inline float dot(Float4 a, Float4 b) {
    const Float4 product = a * b;
    return product[0] + product[1] + product[2];
}

inline float dot4(Float4 a, Float4 b) { return dot(a, b) + a[3] * b[3]; }
inline float length(Float4 v) { return std::sqrt(dot(v, v)); }

inline Float4 cross(Float4 a, Float4 b) {
    const auto next = [](Float4 v) { return __builtin_shufflevector(v, v, 1, 2, 0, 3); };
    return next(a * next(b) - next(a) * b);
}

/// `v`, shortened to `most` if it is longer. One that is not finite becomes zero.
inline Float4 limited(Float4 v, float most) {
    const float squared = dot(v, v);
    if (squared <= most * most) return v;
    return std::isfinite(squared) ? v * (most / std::sqrt(squared)) : Float4{};
}

/// `v` at unit length, or `otherwise` if it has no direction.
inline Float4 direction_of(Float4 v, Float4 otherwise = kUp) {
    const float size = length(v);
    return size > 1e-18F ? v / size : otherwise;
}

/// Some direction at a right angle to this one.
inline Float4 perpendicular(Float4 direction) {
    return direction_of(cross(direction, std::abs(direction[1]) < 0.7F ? kUp : Float4{1, 0, 0, 0}));
}

/// By a unit quaternion: x, y, z, w.
inline Float4 rotated(Float4 v, Float4 rotation) {
    const Float4 twice = 2 * cross(rotation, v);
    return v + rotation[3] * twice + cross(rotation, twice);
}

inline Float4 inverse(Float4 rotation) { return rotation * Float4{-1, -1, -1, 1}; }
inline Float4 unrotated(Float4 v, Float4 rotation) { return rotated(v, inverse(rotation)); }

/// The product of two quaternions, which rotates by `first`, then by `second`.
inline Float4 combined(Float4 second, Float4 first) {
    Float4 product = second[3] * first + first[3] * second + cross(second, first);
    product[3] = second[3] * first[3] - dot(second, first);
    return product;
}

/// Turns four points into all the x, all the y, all the z and the rest, or back.
inline std::array<Float4, 4> transposed(const std::array<Float4, 4>& rows) {
    const Float4 low01 = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
    const Float4 low23 = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
    const Float4 high01 = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
    const Float4 high23 = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
    return {__builtin_shufflevector(low01, low23, 0, 1, 4, 5), __builtin_shufflevector(low01, low23, 2, 3, 6, 7),
            __builtin_shufflevector(high01, high23, 0, 1, 4, 5), __builtin_shufflevector(high01, high23, 2, 3, 6, 7)};
}

}  // namespace crumple::client
