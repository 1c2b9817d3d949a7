#include "client/animation/animator.h"

#include <algorithm>
#include <cmath>

namespace crumple::client {
namespace {

constexpr float kGaitChangeSeconds = 0.12F;
constexpr float kFallSeconds = 0.15F;
constexpr float kRiseSeconds = 0.6F;
/// For each gait, the speed at which its clip runs at its own rate, in heights a second. 0 if it does not step.
constexpr std::array<float, kGaits> kPaces{0, 0.8F, 2.5F, 0, 0.6F, 0.3F, 0};

std::array<float, kGaits> wanted_weights(const CharacterView& character, float pace) {
    std::array<float, kGaits> weights{};
    const auto weight = [&](protocol::RigGait gait) -> float& { return weights[static_cast<std::size_t>(gait)]; };
    if (character.vehicle) {
        weight(protocol::RigGait::kSit) = 1;
    } else if (character.posture != Posture::kStand) {
        weight(character.posture == Posture::kCrouch ? protocol::RigGait::kCrouch : protocol::RigGait::kCrawl) = 1;
    } else if (character.footing != CharacterView::Footing::kGrounded) {
        weight(protocol::RigGait::kAirborne) = 1;
    } else {
        const float moving = std::min(pace / 0.4F, 1.F);
        weight(protocol::RigGait::kIdle) = 1 - moving;
        weight(protocol::RigGait::kRun) = std::clamp(pace - 1.1F, 0.F, 1.F);
        weight(protocol::RigGait::kWalk) = moving - weight(protocol::RigGait::kRun);
    }
    return weights;
}

}  // namespace

void Animator::update(float seconds, const CharacterView& character,
                      std::span<const std::optional<BoneTransform>> limbs) {
    const bool jumps = !has_begun_ || !(seconds >= 0 && seconds < 0.5F);
    if (jumps) seconds = 0;
    // A ragdoll's leaf bones, such as fingers, keep the pose in which it fell.
    if (!character.down || !has_begun_)
        animate(seconds, jumps ? 1 : std::min(seconds / kGaitChangeSeconds, 1.F), character);
    has_begun_ = true;

    const bool is_down = character.down && !limbs.empty() && limbs.front();
    if (is_down) follow_ragdoll(limbs);
    const float change = jumps ? 1 : seconds / (is_down ? kFallSeconds : kRiseSeconds);
    ragdoll_blend_ = std::clamp(ragdoll_blend_ + (is_down ? change : -change), 0.F, 1.F);
    shown_ = animated_;
    const float eased = ragdoll_blend_ * ragdoll_blend_ * (3 - 2 * ragdoll_blend_);
    for (std::size_t bone = 0; eased > 0 && bone < shown_.size(); ++bone)
        shown_[bone] = blended(shown_[bone], fallen_[bone], eased);
    skeleton_.to_model_space(shown_, transforms_);
}

void Animator::animate(float seconds, float catch_up, const CharacterView& character) {
    const float pace = character.speed / skeleton_.height;
    const std::array<float, kGaits> wanted = wanted_weights(character, pace);
    for (std::size_t gait = 0; gait < kGaits; ++gait) weights_[gait] += (wanted[gait] - weights_[gait]) * catch_up;
    float stepping = 0;
    float strides = 0;
    for (std::size_t gait = 0; gait < kGaits; ++gait) {
        if (kPaces[gait] == 0) continue;
        stepping += weights_[gait];
        strides += weights_[gait] * std::min(pace / kPaces[gait], 2.F) / skeleton_.clips[gait].seconds;
    }
    if (stepping > 0) stride_phase_ = std::fmod(stride_phase_ + seconds * strides / stepping, 1.F);
    clock_ += seconds;

    animated_.assign(skeleton_.bones.size(), {});
    float total = 0;
    for (std::size_t gait = 0; gait < kGaits; ++gait) {
        if (weights_[gait] < 0.001F) continue;
        total += weights_[gait];
        const Clip& clip = skeleton_.clips[gait];
        const float phase = kPaces[gait] > 0 ? stride_phase_ : static_cast<float>(std::fmod(clock_ / clip.seconds, 1.));
        clip.blend_into(animated_, phase, weights_[gait] / total);
    }
}

void Animator::follow_ragdoll(std::span<const std::optional<BoneTransform>> limbs) {
    const std::vector<Skeleton::Bone>& bones = skeleton_.bones;
    const auto body_of = [&](std::size_t bone) { return bones[bone].limb ? limbs[*bones[bone].limb] : std::nullopt; };
    std::vector<std::optional<BoneTransform>> next_body(bones.size());
    for (std::size_t bone = bones.size(); bone-- > 0;) {
        if (const std::optional<BoneTransform> own = body_of(bone)) next_body[bone] = own;
        if (bones[bone].parent && next_body[bone]) next_body[*bones[bone].parent] = next_body[bone];
    }
    transforms_.resize(bones.size());
    std::vector<bool> is_under_body(bones.size());
    for (std::size_t bone = 0; bone < bones.size(); ++bone) {
        const std::optional<std::size_t> parent = bones[bone].parent;
        const std::optional<BoneTransform> own = body_of(bone);
        is_under_body[bone] = own || (parent && is_under_body[*parent]);
        if (own || !is_under_body[bone]) {
            transforms_[bone] = own.value_or(*limbs.front());
            continue;
        }
        // A bone between two bodies takes half of their difference, and one past the last keeps its animation.
        const BoneTransform& above = transforms_[*parent];
        const glm::quat rotation = next_body[bone] ? blended(above, *next_body[bone], 0.5F).rotation
                                                   : above.rotation * animated_[bone].rotation;
        const glm::vec3 place = bones[bone].origin + (next_body[bone] ? glm::vec3{} : animated_[bone].translation);
        transforms_[bone] = {rotation, above.apply(place) - rotation * bones[bone].origin};
    }
    skeleton_.to_local_space(transforms_, fallen_);
}

}  // namespace crumple::client
