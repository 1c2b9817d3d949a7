#include "client/effects/soft_bodies/bone_chain.h"

#include <algorithm>
#include <numbers>

#include "client/effects/common/require_within.h"

namespace crumple::client {
namespace {

constexpr float kBoneStep = 1.0F / 240;

}  // namespace

BoneChain::BoneChain(std::span<const glm::vec3> pose, const Spring& spring, const Frame& frame)
    : spring_(spring), follower_(frame, kBoneStep / 2), velocities_(pose.size()) {
    require_within("the number of a chain's joints", static_cast<double>(pose.size()), 2, 256);
    require_within("a chain's frequency", spring.frequency, 0.1, 20);
    require_within("a chain's damping", spring.damping, 0, 10);
    require_within("a chain's gravity", spring.gravity, 0, 10);
    require_within("a chain's drag", spring.drag, 0, 100);
    require_within("a chain's radius", spring.radius, 0, 1);
    for (const glm::vec3 joint : pose) joints_.push_back(frame.rotation * joint);
}

void BoneChain::update(float seconds, std::span<const glm::vec3> pose, const Frame& frame,
                       const Surroundings& surroundings) {
    const FrameFollower::Stride stride = follower_.follow(seconds, frame);
    for (std::size_t i = 0; i < joints_.size(); ++i) {
        joints_[i] = stride.carried.value_or(kNoRotation) * joints_[i];
        velocities_[i] = stride.carried.value_or(kNoRotation) * velocities_[i] + stride.jolt;
    }
    const Colliders* colliders = nullptr;
    if (surroundings.obstacles != nullptr) {
        Box bounds;
        for (const glm::vec3 joint : joints_) bounds.include(joint);
        colliders = &surroundings.obstacles->within(frame.position, bounds.inflated(spring_.radius + 0.2F));
    }
    wind_.advance(stride.seconds, surroundings.weather);
    const glm::vec3 gravity = limited(to_glm(surroundings.weather.gravity), 2'000) * spring_.gravity;
    const float steps = std::ceil(stride.seconds / kBoneStep);
    for (int i = 0; i < static_cast<int>(steps); ++i) step(stride.seconds / steps, pose, gravity, colliders);
}

// Hair that is modelled inside the shape of its own head may stay as deep in that.
glm::vec3 BoneChain::kept_out(glm::vec3 joint, glm::vec3 posed, const Colliders& colliders) const {
    for (const Colliders::Shape& shape : colliders.shapes()) {
        if (!shape.bounds.inflated(spring_.radius).contains(joint)) continue;
        const Nearest nearest = nearest_surface(shape, joint);
        const float least =
            shape.body.is_own ? std::min(spring_.radius, nearest_surface(shape, posed).distance) : spring_.radius;
        if (nearest.distance < least) joint += nearest.normal * (least - nearest.distance);
    }
    return joint;
}

void BoneChain::step(float seconds, std::span<const glm::vec3> pose, glm::vec3 gravity, const Colliders* colliders) {
    const float rate = 2 * std::numbers::pi_v<float> * spring_.frequency;
    const glm::quat rotation = follower_.frame().rotation;
    joints_[0] = rotation * pose[0];
    velocities_[0] = glm::vec3{};
    for (std::size_t i = 1; i < joints_.size(); ++i) {
        const glm::vec3 bone = rotation * (pose[i] - pose[i - 1]);
        const glm::vec3 pull = (joints_[i - 1] + bone - joints_[i]) * (rate * rate) + gravity;
        glm::vec3 velocity = (velocities_[i] + pull * seconds) / (1 + 2 * spring_.damping * rate * seconds);
        // Implicit, so that it never overshoots the air's speed.
        const glm::vec3 air = wind_.mean() - follower_.velocity() - velocity;
        const float grip = spring_.drag * length(air) * seconds;
        velocity += air * (grip / (1 + grip));
        glm::vec3 direction = direction_of(joints_[i] + velocity * seconds - joints_[i - 1]);
        if (colliders != nullptr) {
            const glm::vec3 free = joints_[i - 1] + direction * length(bone);
            const glm::vec3 held = kept_out(free, rotation * pose[i], *colliders);
            const glm::vec3 out = direction_of(held - free, {});
            velocity -= out * std::min(dot(velocity, out), 0.F);
            direction = direction_of(held - joints_[i - 1]);
        }
        joints_[i] = joints_[i - 1] + direction * length(bone);
        // Only the swing is kept, so that a root that is moved throws nothing.
        velocities_[i] = velocity - direction * dot(velocity - velocities_[i - 1], direction);
    }
}

}  // namespace crumple::client
