#pragma once

#include "client/animation/skeleton.h"
#include "crumple/character_view.h"

namespace crumple::client {

/// Poses one skeleton: from its clips by how it moves, and from its ragdoll while it is down.
class Animator {
public:
    explicit Animator(const Skeleton& skeleton) : skeleton_(skeleton) {}

    /// `limbs` has the transform of each limb that is a body, in the character's frame. After a long or backward step
    /// of time the result is the goal at once.
    void update(float seconds, const CharacterView& character, std::span<const std::optional<BoneTransform>> limbs);

    /// Each bone's, from the rest pose.
    std::span<const BoneTransform> transforms() const { return transforms_; }
    float ragdoll_blend() const { return ragdoll_blend_; }

private:
    void animate(float seconds, float catch_up, const CharacterView& character);
    void follow_ragdoll(std::span<const std::optional<BoneTransform>> limbs);

    const Skeleton& skeleton_;
    bool has_begun_ = false;
    std::array<float, kGaits> weights_{};
    /// The gaits that step share one phase, so that their feet agree while they are blended.
    float stride_phase_ = 0;
    double clock_ = 0;
    float ragdoll_blend_ = 0;
    LocalPose animated_;
    LocalPose fallen_;
    LocalPose shown_;
    std::vector<BoneTransform> transforms_;
};

}  // namespace crumple::client
