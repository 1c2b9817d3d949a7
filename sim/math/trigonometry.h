#pragma once

#include "sim/math/units.h"

namespace crumple::sim {

inline constexpr Angle kPi{3373259426};

struct SineCosine {
    Ratio sine;
    Ratio cosine;
};

/// Within 3e-9 for angles of up to a million turns.
SineCosine sine_cosine(Angle angle);

/// The angle of the point (x, y), from -pi to pi, within 1e-8. The origin gives 0.
Angle arc_tangent(Number y, Number x);

inline Angle from_degrees(Number degrees) { return to<Angle>(degrees * kPi / 180); }
inline Number to_degrees(Angle angle) { return wide(angle) * 180 / kPi; }

}  // namespace crumple::sim
