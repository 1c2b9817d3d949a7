// Between people's numbers and the simulation's. Every step is exact or rounds once, so all platforms get the same
// bits.
#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>

#include "content/geometry/vec3d.h"
#include "content/text/range.h"
#include "sim/math/limits.h"
#include "sim/math/vec3.h"

namespace crumple::content {

/// The nearest T to a finite number of SI units. It saturates.
template <sim::Quantity T>
T from_double(double value) {
    constexpr int kMantissaBits = 53;
    if constexpr (sim::FixedPoint<T>) {
        return T::from_raw(std::llround(std::clamp(std::ldexp(value, T::kFractionBits), -0x1p62, 0x1p62)));
    } else {
        int exponent = 0;
        const double fraction = std::frexp(value, &exponent);
        return T::scaled(std::llround(std::ldexp(fraction, kMantissaBits)), exponent - kMantissaBits);
    }
}

template <sim::Quantity T>
sim::Vec3<T> from_double(Vec3d v) {
    return {from_double<T>(v.x), from_double<T>(v.y), from_double<T>(v.z)};
}

template <sim::Quantity T>
constexpr double to_double(T value) {
    if constexpr (sim::FixedPoint<T>) {
        return static_cast<double>(value.raw) / static_cast<double>(std::int64_t{1} << T::kFractionBits);
    } else {
        double result = value.mantissa();
        for (int power = value.exponent(); power != 0; power += power < 0 ? 1 : -1) result *= power < 0 ? 0.5 : 2;
        return result;
    }
}

template <sim::Quantity T>
Vec3d to_double(const sim::Vec3<T>& v) {
    return {to_double(v.x), to_double(v.y), to_double(v.z)};
}

namespace ranges {

/// A positive limit of the simulation as it is written there, in whole thousandths, so that typing it is allowed.
template <sim::Quantity T>
constexpr double as_typed(T limit) {
    const double thousandths = to_double(limit) * 1000;
    const auto whole = static_cast<double>(static_cast<std::int64_t>(thousandths));
    return (thousandths - whole < 0.5 ? whole : whole + 1) / 1000;
}

template <sim::Quantity T>
constexpr Range either_way(T limit, std::string_view unit) {
    return {-as_typed(limit), as_typed(limit), unit};
}

inline constexpr Range kCoordinate = either_way(sim::limits::kCoordinate, "m");
/// From a shape's origin.
inline constexpr Range kOffset = either_way(sim::limits::kMaxStaticSize, "m");
inline constexpr Range kSize{as_typed(sim::limits::kMinThickness), as_typed(sim::limits::kMaxStaticSize), "m"};
inline constexpr Range kDistance{0, kSize.max, "m"};
inline constexpr Range kMass{as_typed(sim::limits::kMinMass), as_typed(sim::limits::kMaxMass), "kg"};
inline constexpr Range kDensity{0.001, 1e9, "kg/m^3"};
inline constexpr Range kSpeed{0, as_typed(sim::limits::kSpeed), "m/s"};
inline constexpr Range kAngularSpeed{0, as_typed(sim::limits::kAngularSpeed), "rad/s"};
inline constexpr Range kDegrees{-36'000, 36'000, "degrees"};
inline constexpr Range kFriction{0, as_typed(sim::limits::kFriction), ""};
inline constexpr Range kDamping{0, as_typed(sim::limits::kDamping), "per second"};
inline constexpr Range kFraction{0, 1, ""};
inline constexpr Range kScale{1e-6, 1e6, ""};

}  // namespace ranges
}  // namespace crumple::content
