#include "protocol/replication/motion_sample.h"

#include <bit>

#include "crumple/error.h"
#include "protocol/replication/quaternion.h"

namespace crumple::protocol {
namespace {

constexpr int kHorizonSeconds = 2;
/// Below 2^26, which is 1/16, a tangent is within 0.4% of its angle.
constexpr int kSmallTurnBits = 26;
/// In m/s^2: about what friction does to rubble. A spin counts as a speed at an eighth of a metre.
constexpr std::int64_t kSlidingDeceleration = 4;
constexpr std::int64_t kSpinPerSpeed = 8;

/// Near enough to its length, with no root.
template <class T>
std::int64_t rough_size(const sim::Vec3<T>& v) {
    const auto size = [&](int axis) { return std::abs(std::int64_t{v[axis].raw}); };
    return (size(0) + size(1) + size(2) + 2 * std::max({size(0), size(1), size(2)})) / 3;
}

template <class T>
sim::Vec3<T> slowed(const MotionSample& sample, sim::Vec3<T> rate, MotionRules::Elapsed time) {
    if (sample.gait != Gait::kSliding || time <= 0) {
        return rate;
    }
    const std::int64_t left = 65536 - std::min<std::int64_t>(time * 65536 / MotionRules::time_to_stop(sample), 65536);
    for (int axis = 0; axis < 3; ++axis) {
        rate[axis] = T::from_raw(sim::shift_round(rate[axis].raw * left, 16));
    }
    return rate;
}

}  // namespace

MotionRules::MotionRules(const sim::WorldSettings& settings)
    : gravity_(settings.gravity), tick_rate_(settings.tick_rate) {
    if (tick_rate_ < sim::limits::kMinTickRate || tick_rate_ > sim::limits::kMaxTickRate) {
        throw InputError("the tick rate is out of range");
    }
}

MotionRules::Elapsed MotionRules::elapsed(sim::Tick ticks) const {
    const sim::Tick horizon = kHorizonSeconds * tick_rate_;
    return std::clamp(ticks, -horizon, horizon) * 65536 / tick_rate_;
}

sim::Pose MotionRules::pose_after(const MotionSample& sample, Elapsed time) const {
    if (!has_velocity(sample.gait)) {
        return sample.pose;
    }
    sim::Pose pose = sample.pose;
    if (sample.gait == Gait::kSliding) {
        time = std::min(time, time_to_stop(sample));
    }
    const sim::Velocity mean_velocity = velocity_after(sample, time / 2);
    const sim::AngularVelocity mean_spin = spin_after(sample, time / 2);
    Turn turn{};
    std::uint64_t size = 0;
    for (int axis = 0; axis < 3; ++axis) {
        pose.position[axis].raw += sim::shift_round(mean_velocity[axis].raw * time, 12);
        turn[axis] = sim::shift_round(mean_spin[axis].raw * time, 8);
        size |= sim::magnitude(turn[axis]);
    }
    if (size != 0) {
        const int doublings = std::max(0, static_cast<int>(std::bit_width(size)) - kSmallTurnBits);
        pose.rotation =
            turned(pose.rotation, {turn[0] >> doublings, turn[1] >> doublings, turn[2] >> doublings}, doublings);
    }
    return pose;
}

sim::Velocity MotionRules::velocity_after(const MotionSample& sample, Elapsed time) const {
    sim::Velocity velocity = slowed(sample, sample.velocity, time);
    for (int axis = 0; sample.gait == Gait::kFalling && axis < 3; ++axis) {
        velocity[axis] += sim::Speed::from_raw(sim::shift_round(gravity_[axis].raw * time, 16));
    }
    return velocity;
}

sim::AngularVelocity MotionRules::spin_after(const MotionSample& sample, Elapsed time) const {
    return slowed(sample, sample.spin, time);
}

MotionRules::Elapsed MotionRules::time_to_stop(const MotionSample& sample) {
    // Speeds have 20 fraction bits, and the result 16.
    return 1 + (rough_size(sample.velocity) + rough_size(sample.spin) / kSpinPerSpeed) / (kSlidingDeceleration * 16);
}

}  // namespace crumple::protocol
