// Saturating Q16.16 arithmetic from libfixmath. Only its pure functions are used: the trigonometric and exponential
// ones keep caches, so their results depend on earlier calls and on other threads.
#pragma once

#include "sim/math/units.h"

namespace crumple::sim {

/// The root of the product of two values that are not negative.
Tuning geometric_mean(Tuning a, Tuning b);

/// `from` at a fraction of 0, and `until` at 1.
Tuning interpolate(Tuning from, Tuning until, Tuning fraction);

}  // namespace crumple::sim
