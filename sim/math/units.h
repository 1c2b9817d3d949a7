// One type for each quantity, so that neither scales nor dimensions can be mixed by accident.
#pragma once

#include <cstdint>

#include "sim/math/fixed.h"
#include "sim/math/wide.h"

namespace crumple::sim {

using Metres = Dimension<0, 1, 0>;

/// Within +-2: components of directions and quaternions, fractions and shares.
using Ratio = Fixed<Dimensionless, std::int32_t, 30>;
/// libfixmath's Q16.16, for tuning values, controls and curves. See tuning.h.
using Tuning = Fixed<Dimensionless, std::int32_t, 16>;
/// Radians.
using Angle = Fixed<Dimensionless, std::int64_t, 30>;
/// A place in the world, to 60 nm. Only differences of these enter any product.
using Coordinate = Fixed<Metres, std::int64_t, 24>;
/// A size, or an offset from a nearby origin, to 1 um.
using Length = Fixed<Metres, std::int64_t, 20>;
/// Movement or a gap within one tick: +-128 m.
using Displacement = Fixed<Metres, std::int32_t, 24>;
/// +-2,048 m/s.
using Speed = Fixed<Dimension<0, 1, -1>, std::int32_t, 20>;
/// +-2,048 rad/s.
using AngularSpeed = Fixed<Dimension<0, 0, -1>, std::int32_t, 20>;
/// +-2,048 m/s^2.
using Acceleration = Fixed<Dimension<0, 1, -2>, std::int32_t, 20>;

using Number = Wide<Dimensionless>;
using Duration = Wide<Dimension<0, 0, 1>>;
using Frequency = Wide<Dimension<0, 0, -1>>;
using Area = Wide<Dimension<0, 2, 0>>;
using Volume = Wide<Dimension<0, 3, 0>>;
using Mass = Wide<Dimension<1, 0, 0>>;
using InverseMass = Wide<Dimension<-1, 0, 0>>;
using Density = Wide<Dimension<1, -3, 0>>;
using Inertia = Wide<Dimension<1, 2, 0>>;
using Impulse = Wide<Dimension<1, 1, -1>>;
using AngularImpulse = Wide<Dimension<1, 2, -1>>;
using ImpulsePerArea = Wide<Dimension<1, -1, -1>>;
using Force = Wide<Dimension<1, 1, -2>>;
using Pressure = Wide<Dimension<1, -1, -2>>;
using Torque = Wide<Dimension<1, 2, -2>>;
using Energy = Torque;

/// A count of steps since the world began.
using Tick = std::int64_t;

/// Reads a literal's digits at compile time, so that 0.35_m never passes through floating point.
template <class T>
consteval T from_decimal(const char* text) {
    std::int64_t digits = 0;
    std::int64_t divisor = 1;
    for (bool in_fraction = false; *text != '\0'; ++text) {
        if (*text == '.') {
            in_fraction = true;
        } else if (*text != '\'') {
            if (*text < '0' || *text > '9') throw "a literal has digits and a point, and no exponent";
            digits = digits * 10 + (*text - '0');
            if (in_fraction) divisor *= 10;
        }
    }
    return T::of(digits, divisor);
}

inline namespace literals {
consteval Length operator""_m(const char* text) { return from_decimal<Length>(text); }
consteval Speed operator""_mps(const char* text) { return from_decimal<Speed>(text); }
consteval Acceleration operator""_mps2(const char* text) { return from_decimal<Acceleration>(text); }
consteval Angle operator""_rad(const char* text) { return from_decimal<Angle>(text); }
consteval AngularSpeed operator""_radps(const char* text) { return from_decimal<AngularSpeed>(text); }
consteval Duration operator""_s(const char* text) { return from_decimal<Duration>(text); }
consteval Mass operator""_kg(const char* text) { return from_decimal<Mass>(text); }
consteval Force operator""_newtons(const char* text) { return from_decimal<Force>(text); }
consteval Ratio operator""_ratio(const char* text) { return from_decimal<Ratio>(text); }
consteval Tuning operator""_tuning(const char* text) { return from_decimal<Tuning>(text); }
consteval Number operator""_number(const char* text) { return from_decimal<Number>(text); }
}  // namespace literals

}  // namespace crumple::sim
