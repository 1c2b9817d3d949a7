#pragma once

#include <array>
#include <cmath>

#include "sim/math/vec3.h"

// Floating point is safe wherever the two ends of a stream need not agree: in choosing what to send, and in showing it.

namespace crumple::protocol {

template <sim::FixedPoint T>
constexpr double real(T value) {
    return static_cast<double>(value.raw) / static_cast<double>(std::int64_t{1} << T::kFractionBits);
}

template <class Unit>
double real(sim::Wide<Unit> value) {
    return std::ldexp(value.mantissa(), value.exponent());
}

template <class T>
std::array<double, 3> real(const sim::Vec3<T>& v) {
    return {real(v.x), real(v.y), real(v.z)};
}

/// For a value that is within the type's range.
template <sim::FixedPoint T>
T fixed(double value) {
    return T::from_raw(std::llround(std::ldexp(value, T::kFractionBits)));
}

template <sim::FixedPoint T, class Real>
sim::Vec3<T> fixed_vector(const std::array<Real, 3>& v) {
    return {fixed<T>(v[0]), fixed<T>(v[1]), fixed<T>(v[2])};
}

template <class T>
double real_length(const sim::Vec3<T>& v) {
    const auto [x, y, z] = real(v);
    return std::sqrt(x * x + y * y + z * z);
}

}  // namespace crumple::protocol
