#pragma once

#include <array>
#include <cstdint>

#include "sim/math/pose.h"

namespace crumple::protocol {

struct PosePrecision {
    /// Positions are multiples of 2^-position_bits metres. From 1 to 23.
    int position_bits = 10;
    /// A quaternion's components are multiples of 2^-rotation_bits. From 1 to 29.
    int rotation_bits = 13;
};

/// A pose in whole steps. All four components of the rotation are kept, with their signs, so that it changes smoothly
/// and can be predicted.
struct QuantisedPose {
    std::array<std::int64_t, 3> position = {};
    std::array<std::int64_t, 4> rotation = {};

    bool operator==(const QuantisedPose&) const = default;
};

QuantisedPose quantise(const sim::Pose& pose, PosePrecision precision);

/// Accepts any numbers: the position is held within twice the world's range, and the rotation is a unit one.
sim::Pose dequantise(const QuantisedPose& pose, PosePrecision precision);

}  // namespace crumple::protocol
