#pragma once

#include "client/puppets/skeleton.h"
#include "crumple/character_view.h"

namespace crumple::client::drawing {

/// Poses one skeleton: from its clips by how it moves, and from its ragdoll while it is down.
class Animator {
public:
    explicit Animator(const Skeleton& skeleton) : skeleton_(skeleton) {}

    /// `limbs` has the move of each limb that is a body, in the character's frame. After a long or backward step of
    /// time the result is the goal at once.
    void update(float seconds, const CharacterView& character, std::span<const std::optional<Move>> limbs);

    /// Each bone's, from the rest pose.
    std::span<const Move> moves() const { return moves_; }
    float ragdoll_blend() const { return ragdoll_blend_; }

private:
    void animate(float seconds, float catch_up, const CharacterView& character);
    void follow_ragdoll(std::span<const std::optional<Move>> limbs);

    const Skeleton& skeleton_;
    bool has_begun_ = false;
    std::array<float, kGaits> weights_{};
    /// The gaits that step share one phase, so that their feet agree while they are blended.
    float stride_phase_ = 0;
    double clock_ = 0;
    float ragdoll_blend_ = 0;
    Stance animated_;
    Stance fallen_;
    Stance shown_;
    std::vector<Move> moves_;
};

}  // namespace crumple::client::drawing
