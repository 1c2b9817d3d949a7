#include "client/playback/body_move.h"

#include <cmath>
#include <numbers>

#include "client/math/from_fixed.h"

namespace crumple::client {
namespace {

/// Faster than any body goes, so it was a teleport.
constexpr float kJumpSpeed = 600;

float wrapped(double angle) { return static_cast<float>(std::remainder(angle, 2 * std::numbers::pi)); }

std::vector<Wheel> wheels_of(const sim::BodyMotion& motion) {
    std::vector<Wheel> wheels;
    wheels.reserve(motion.wheels.size());
    for (const sim::WheelPose& wheel : motion.wheels) {
        const auto [steer, roll, drop] = float_array(wheel.steer, wheel.roll, wheel.drop);
        wheels.push_back({steer, wrapped(roll), drop, wheel.contact});
    }
    return wheels;
}

}  // namespace

void place_body(const sim::BodyMotion& motion, Body& body) {
    body.position = protocol::real(motion.pose.position);
    body.rotation = floats(motion.pose.rotation);
    body.at_rest = motion.asleep || body.is_static;
    body.wheels = wheels_of(motion);
    body.aim = floats(motion.aim);
    body.velocity = {};
    body.angular_velocity = {};
}

BodyMove::BodyMove(const Body& body, const sim::BodyMotion& next, const sim::Offset& pivot, int tick_rate)
    : body_(static_cast<sim::BodyId>(body.id)),
      tick_rate_(static_cast<float>(tick_rate)),
      from_position_(body.position),
      from_rotation_(to_rotation(body.rotation)),
      to_rotation_(to_rotation(floats(next.pose.rotation))),
      from_wheels_(body.wheels),
      to_wheels_(wheels_of(next)) {
    const Place old_pivot =
        moved(protocol::real(next.pose.position), to_rotation_ * (to_glm(body.pivot) - vec3_of(pivot)));
    shift_ = offset_between(from_position_, old_pivot);
    if (length(shift_) * tick_rate_ > kJumpSpeed) {
        shift_ = {};
        to_rotation_ = from_rotation_;
    }
    if (to_wheels_.size() != from_wheels_.size()) to_wheels_ = from_wheels_;
}

void BodyMove::show(double share, Body& body) const {
    const auto between = [share](float from, float to) { return std::lerp(from, to, static_cast<float>(share)); };
    body.position = moved(from_position_, shift_ * static_cast<float>(share));
    body.velocity = to_array(shift_ * tick_rate_);
    body.angular_velocity = to_array(rotation_vector(to_rotation_ * conjugate(from_rotation_)) * tick_rate_);
    // At a whole tick the pose stays exactly the recorded one.
    if (share > 0) body.rotation = to_array(nlerp(from_rotation_, to_rotation_, static_cast<float>(share)));
    for (std::size_t i = 0; i < from_wheels_.size(); ++i) {
        const Wheel& from = from_wheels_[i];
        const Wheel& to = to_wheels_[i];
        const float rolled = wrapped(to.roll - from.roll);
        body.wheels[i] = {between(from.steer, to.steer), wrapped(from.roll + rolled * share),
                          between(from.drop, to.drop), from.contact, rolled * tick_rate_};
    }
}

}  // namespace crumple::client
