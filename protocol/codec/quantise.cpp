#include "protocol/codec/quantise.h"

#include <algorithm>

#include "sim/math/limits.h"

namespace crumple::protocol {
namespace {

template <sim::FixedPoint T>
std::int64_t to_steps(T value, int bits) {
    return sim::shift_round(value.raw, T::kFractionBits - bits);
}

template <sim::FixedPoint T>
T from_steps(std::int64_t steps, int bits, T limit) {
    const std::int64_t most = to_steps(limit, bits);
    return T::from_raw(std::clamp(steps, -most, most) * (std::int64_t{1} << (T::kFractionBits - bits)));
}

}  // namespace

QuantisedPose quantise(const sim::Pose& pose, PosePrecision precision) {
    const auto place = [&](sim::Coordinate value) { return to_steps(value, precision.position_bits); };
    const auto turn = [&](sim::Ratio value) { return to_steps(value, precision.rotation_bits); };
    const auto& [position, rotation] = pose;
    return {{place(position.x), place(position.y), place(position.z)},
            {turn(rotation.x), turn(rotation.y), turn(rotation.z), turn(rotation.w)}};
}

sim::Pose dequantise(const QuantisedPose& pose, PosePrecision precision) {
    const auto place = [&](std::size_t i) {
        return from_steps(pose.position[i], precision.position_bits, sim::limits::kCoordinate * 2);
    };
    const auto turn = [&](std::size_t i) {
        return from_steps(pose.rotation[i], precision.rotation_bits, sim::Ratio::one());
    };
    return {{place(0), place(1), place(2)}, sim::normalised({turn(0), turn(1), turn(2), turn(3)})};
}

}  // namespace crumple::protocol
