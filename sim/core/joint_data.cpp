#include "sim/core/joint_data.h"

#include <algorithm>

namespace crumple::sim {

Quat frame_along(const Direction& axis) {
    if (axis.x < -0.99999_ratio) return {{}, Ratio::one(), {}, {}};
    return normalised({{}, -axis.z / 2, axis.y / 2, 0.5_ratio + axis.x / 2});
}

Length TetherLength::at(Tick tick, int tick_rate) const {
    constexpr Tick kLongestWind = Tick{1} << 31;
    const Length from = std::clamp(start, {}, limits::kJointReach);
    const Length until = std::clamp(goal, {}, limits::kJointReach);
    const Tick ticks = since >= 0 && tick > since ? std::min(tick - since, kLongestWind) : 0;
    const Length wound{std::max(speed, Speed{}).raw * ticks / std::max(tick_rate, 1)};
    return std::clamp(until, from - wound, from + wound);
}

}  // namespace crumple::sim
