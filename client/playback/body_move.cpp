#include "client/playback/body_move.h"

#include <numbers>
#include <numeric>

#include "client/view/floats.h"

namespace crumple::client {
namespace {

using Rotation = std::array<float, 4>;

/// Faster than any body goes, so it was a teleport.
constexpr double kJumpSpeed = 600;

float product_of(const Rotation& a, const Rotation& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.F);
}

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

/// The small turn from `a` to `b`, as an axis times an angle: twice the vector part of b times a's inverse.
std::array<float, 3> small_turn(const Rotation& a, const Rotation& b) {
    std::array<float, 3> turn{};
    for (int i = 0; i < 3; ++i) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        turn[i] = 2 * (a[3] * b[i] - b[3] * a[i] + a[j] * b[k] - a[k] * b[j]);
    }
    return turn;
}

std::array<double, 3> rotated(const Rotation& q, const std::array<double, 3>& v) {
    const auto across = [&q](const std::array<double, 3>& u) {
        return std::array{q[1] * u[2] - q[2] * u[1], q[2] * u[0] - q[0] * u[2], q[0] * u[1] - q[1] * u[0]};
    };
    const auto once = across(v);
    const auto twice = across(once);
    return {v[0] + 2 * (q[3] * once[0] + twice[0]), v[1] + 2 * (q[3] * once[1] + twice[1]),
            v[2] + 2 * (q[3] * once[2] + twice[2])};
}

}  // namespace

void place_body(const sim::BodyMotion& motion, Body& body) {
    body.position = protocol::real(motion.pose.position);
    body.rotation = floats(motion.pose.rotation);
    body.at_rest = motion.asleep || body.is_static;
    body.wheels = wheels_of(motion);
    body.velocity = {};
    body.angular_velocity = {};
}

BodyMove::BodyMove(const Body& body, const sim::BodyMotion& next, const sim::Offset& pivot, int tick_rate)
    : body_(static_cast<sim::BodyId>(body.id)),
      tick_rate_(tick_rate),
      from_position_(body.position),
      from_rotation_(body.rotation),
      to_rotation_(floats(next.pose.rotation)),
      from_wheels_(body.wheels),
      to_wheels_(wheels_of(next)) {
    const auto [x, y, z] = floats(pivot);
    const auto to_old_pivot = rotated(to_rotation_, {body.pivot[0] - x, body.pivot[1] - y, body.pivot[2] - z});
    for (int axis = 0; axis < 3; ++axis) {
        shift_[axis] = protocol::real(next.pose.position[axis]) + to_old_pivot[axis] - from_position_[axis];
    }
    if (product_of(from_rotation_, to_rotation_) < 0) {
        for (float& part : to_rotation_) part = -part;
    }
    if (std::hypot(shift_[0], shift_[1], shift_[2]) * tick_rate_ > kJumpSpeed) {
        shift_ = {};
        to_rotation_ = from_rotation_;
    }
    if (to_wheels_.size() != from_wheels_.size()) to_wheels_ = from_wheels_;
}

void BodyMove::show(double share, Body& body) const {
    const auto between = [share](float from, float to) { return std::lerp(from, to, static_cast<float>(share)); };
    const auto each_second = [this](double change) { return static_cast<float>(change * tick_rate_); };
    const std::array<float, 3> turn = small_turn(from_rotation_, to_rotation_);
    for (int axis = 0; axis < 3; ++axis) {
        body.position[axis] = from_position_[axis] + shift_[axis] * share;
        body.velocity[axis] = each_second(shift_[axis]);
        body.angular_velocity[axis] = each_second(turn[axis]);
    }
    // At a whole tick the pose stays exactly the recorded one.
    if (share > 0) {
        std::ranges::transform(from_rotation_, to_rotation_, body.rotation.begin(), between);
        const float size = std::sqrt(product_of(body.rotation, body.rotation));
        for (float& part : body.rotation) part /= size;
    }
    for (std::size_t i = 0; i < from_wheels_.size(); ++i) {
        const Wheel& from = from_wheels_[i];
        const Wheel& to = to_wheels_[i];
        const float rolled = wrapped(to.roll - from.roll);
        body.wheels[i] = {between(from.steer, to.steer), wrapped(from.roll + rolled * share),
                          between(from.drop, to.drop), from.contact, each_second(rolled)};
    }
}

}  // namespace crumple::client
