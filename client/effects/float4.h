// Four floats in one register, through the vector extension that g++ and clang have for every processor.
// A point or direction is x, y, z and a fourth lane that these functions ignore or leave 0.
#pragma once

#include <array>
#include <cmath>

namespace crumple::client {

using Float4 = float __attribute__((vector_size(16)));

inline Float4 to_float4(const std::array<float, 3>& v) { return Float4{v[0], v[1], v[2], 0}; }
inline std::array<float, 3> to_array(Float4 v) { return {v[0], v[1], v[2]}; }

inline float dot(Float4 a, Float4 b) {
    const Float4 product = a * b;
    return product[0] + product[1] + product[2];
}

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

/// By a unit quaternion: x, y, z, w.
inline Float4 rotated(Float4 v, Float4 rotation) {
    const Float4 twice = 2 * cross(rotation, v);
    return v + rotation[3] * twice + cross(rotation, twice);
}

inline Float4 unrotated(Float4 v, Float4 rotation) { return rotated(v, rotation * Float4{-1, -1, -1, 1}); }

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
