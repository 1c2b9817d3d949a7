#pragma once

#include "client/animation/activity.h"
#include "client/animation/skeleton.h"
#include "sim/characters/limb_animation.h"

namespace crumple::client {

/// Poses one skeleton as sim::animated_poses() does the limbs, but with all of its bones, and easing each change. While
/// the character is down, it follows the ragdoll.
class Animator {
public:
    explicit Animator(const Skeleton& skeleton) : skeleton_(skeleton) {}

    /// `limbs` has the transform of each limb that is a body, in the character's frame. After a long or backward step
    /// of time the result is the goal at once.
    void update(float seconds, const Activity& activity, std::span<const std::optional<BoneTransform>> limbs);

    /// Each bone's, from the rest pose.
    std::span<const BoneTransform> transforms() const { return transforms_; }
    float ragdoll_blend() const { return ragdoll_blend_; }

private:
    /// `is_jump` if there is nothing to ease from.
    void animate(float seconds, bool is_jump, const Activity& activity);
    void follow_stride(float seconds, bool is_jump, const Activity& activity, const sim::Stride& stride);
    void blend_gaits(const Activity& activity, const sim::Stride& stride);
    void blend_landing(float seconds, bool is_jump, const Activity& activity);
    void blend_upper(sim::ClipIndex clip, float phase, float share);
    void lean(std::span<const sim::Quat> leans);
    void follow_ragdoll(std::span<const std::optional<BoneTransform>> limbs);

    const Skeleton& skeleton_;
    bool has_begun_ = false;
    std::array<float, sim::kGaits> weights_{};
    float stride_phase_ = 0;
    float veer_ = 0;
    /// Yaw and pitch.
    glm::vec2 aim_{};
    float carrying_ = 0;
    float climbed_seconds_ = 0;
    /// Of its present fall, and of its last.
    float falling_speed_ = 0;
    float landing_speed_ = 0;
    float landed_seconds_ = 0;
    /// The game's clips, and the pose in which they last changed, with how much of that is left.
    std::array<std::optional<sim::PlayingClip>, 2> playing_;
    LocalPose interrupted_;
    float interrupted_share_ = 0;
    float ragdoll_blend_ = 0;
    LocalPose animated_;
    LocalPose fallen_;
    LocalPose shown_;
    std::vector<BoneTransform> transforms_;

    LocalPose layer_;
    std::vector<BoneTransform> layer_transforms_;
};

}  // namespace crumple::client
