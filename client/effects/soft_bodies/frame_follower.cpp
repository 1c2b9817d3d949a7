#include "client/effects/soft_bodies/frame_follower.h"

#include <algorithm>
#include <utility>

namespace crumple::client {

FrameFollower::Stride FrameFollower::follow(float seconds, const Frame& next) {
    if (seconds > 0) owed_seconds_ += seconds;
    Stride stride;
    if (owed_seconds_ > kLongestFrame || is_teleport(next)) {
        stride.carried = jump(next);
    } else if (owed_seconds_ >= shortest_) {
        const glm::vec3 now = offset_between(frame_.position, next.position) / owed_seconds_;
        stride.jolt = velocity_.value_or(now) - now;
        frame_ = next;
        velocity_ = now;
    }
    if (owed_seconds_ >= shortest_) stride.seconds = std::min(std::exchange(owed_seconds_, 0.0F), kLongestFrame);
    return stride;
}

glm::quat FrameFollower::jump(const Frame& next) {
    velocity_.reset();
    return next.rotation * conjugate(std::exchange(frame_, next).rotation);
}

bool FrameFollower::is_teleport(const Frame& next) const {
    // In metres a second. Nothing that is driven changes its velocity by more between two frames. With no velocity to
    // go by, anything up to the simulation's speed limit could be steady motion.
    constexpr float kHardestJolt = 30;
    constexpr float kFastestSteady = 500;
    // The cosine of half of 45 degrees.
    constexpr float kSharpestTurn = 0.92F;
    const glm::vec3 surprise = offset_between(frame_.position, next.position) - velocity() * owed_seconds_;
    const float allowed = (velocity_ ? kHardestJolt : kFastestSteady) * std::max(owed_seconds_, shortest_);
    return length(surprise) > allowed || std::abs(dot(frame_.rotation, next.rotation)) < kSharpestTurn;
}

}  // namespace crumple::client
