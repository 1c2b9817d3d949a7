#include "protocol/replication/motion_sample.h"

#include <bit>

#include "crumple/error.h"
#include "protocol/replication/quaternion.h"

namespace crumple::protocol {
namespace {

constexpr int kHorizonSeconds = 2;
/// Below 2^26, which is 1/16, a tangent is within 0.4% of its angle.
constexpr int kSmallTurnBits = 26;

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
    if (sample.gait == Gait::kResting) {
        return sample.pose;
    }
    sim::Pose pose = sample.pose;
    const sim::Velocity mean_velocity = velocity_after(sample, time / 2);
    Turn turn{};
    std::uint64_t size = 0;
    for (int axis = 0; axis < 3; ++axis) {
        pose.position[axis].raw += sim::shift_round(mean_velocity[axis].raw * time, 12);
        turn[axis] = sim::shift_round(sample.spin[axis].raw * time, 8);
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
    sim::Velocity velocity = sample.velocity;
    for (int axis = 0; sample.gait == Gait::kFalling && axis < 3; ++axis) {
        velocity[axis] += sim::Speed::from_raw(sim::shift_round(gravity_[axis].raw * time, 16));
    }
    return velocity;
}

}  // namespace crumple::protocol
