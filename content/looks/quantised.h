#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace crumple::content {

/// The nearest that the integer can hold to value * scale.
template <class Integer>
Integer quantised(double value, double scale) {
    using Limits = std::numeric_limits<Integer>;
    return static_cast<Integer>(std::round(std::clamp<double>(value * scale, Limits::min(), Limits::max())));
}

}  // namespace crumple::content
