#include "client/animation/animator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "client/math/from_fixed.h"

namespace crumple::client {
namespace {

constexpr float kGaitChangeSeconds = 0.12F;
constexpr float kFallSeconds = 0.15F;
constexpr float kRiseSeconds = 0.6F;
constexpr float kAimSeconds = 0.04F;
constexpr float kClipChangeSeconds = 0.15F;
constexpr float kClimbSeconds = 0.5F;

float share_of(float seconds, float of_seconds, bool is_jump) {
    return is_jump ? 1 : std::min(seconds / of_seconds, 1.F);
}

sim::Angle fixed_angle(float radians) { return {std::llround(std::ldexp(radians, sim::Angle::kFractionBits))}; }

}  // namespace

void Animator::update(float seconds, const Activity& activity, std::span<const std::optional<BoneTransform>> limbs) {
    const bool jumps = !has_begun_ || !(seconds >= 0 && seconds < 0.5F);
    if (jumps) seconds = 0;
    // A ragdoll's leaf bones, such as fingers, keep the pose in which it fell.
    if (!activity.locomotion.record.down || !has_begun_) animate(seconds, jumps, activity);
    has_begun_ = true;

    const bool is_down = activity.locomotion.record.down && !limbs.empty() && limbs.front();
    if (is_down) follow_ragdoll(limbs);
    if (activity.locomotion.record.down) falling_speed_ = landing_speed_ = 0;
    const float change = jumps ? 1 : seconds / (is_down ? kFallSeconds : kRiseSeconds);
    ragdoll_blend_ = std::clamp(ragdoll_blend_ + (is_down ? change : -change), 0.F, 1.F);
    shown_ = animated_;
    const float eased = ragdoll_blend_ * ragdoll_blend_ * (3 - 2 * ragdoll_blend_);
    for (std::size_t bone = 0; eased > 0 && bone < shown_.size(); ++bone)
        shown_[bone] = blended(shown_[bone], fallen_[bone], eased);
    skeleton_.to_model_space(shown_, transforms_);
}

void Animator::animate(float seconds, bool is_jump, const Activity& activity) {
    const sim::RagdollType& type = skeleton_.ragdoll;
    const auto& [locomotion, record, now] = activity;
    if (const std::array playing{record.whole, record.upper}; std::exchange(playing_, playing) != playing && !is_jump) {
        interrupted_ = animated_;
        interrupted_share_ = 1;
    }
    sim::Stride stride = stride_of(type, skeleton_.height, locomotion);
    follow_stride(seconds, is_jump, activity, stride);
    blend_gaits(activity, stride);
    blend_landing(seconds, is_jump, activity);
    if (carrying_ > 0.001F) {
        const sim::Tuning phase = phase_of(type, sim::Gait::kCarry, locomotion, stride, now);
        blend_upper(sim::clip_of(sim::Gait::kCarry), float_of(phase), carrying_);
    }
    if (const auto whole = progress_of(type, record.whole, now))
        skeleton_.clips[whole->clip].blend_into(animated_, float_of(whole->phase), float_of(whole->weight));
    if (const auto upper = progress_of(type, record.upper, now))
        blend_upper(upper->clip, float_of(upper->phase), float_of(upper->weight));

    const glm::vec2 aim(float_of(locomotion.aim.yaw), float_of(locomotion.aim.pitch));
    aim_ += (aim - aim_) * share_of(seconds, kAimSeconds, is_jump);
    sim::Locomotion eased = locomotion;
    eased.aim = {fixed_angle(aim_.x), fixed_angle(aim_.y)};
    stride.veer = fixed_angle(veer_);
    lean(leans_of(type, eased, stride, record, now));

    interrupted_share_ = std::max(interrupted_share_ - share_of(seconds, kClipChangeSeconds, is_jump), 0.F);
    for (std::size_t bone = 0; interrupted_share_ > 0 && bone < animated_.size(); ++bone)
        animated_[bone] = blended(animated_[bone], interrupted_[bone], interrupted_share_);
}

void Animator::follow_stride(float seconds, bool is_jump, const Activity& activity, const sim::Stride& stride) {
    const float catch_up = share_of(seconds, kGaitChangeSeconds, is_jump);
    for (std::size_t gait = 0; gait < sim::kGaits; ++gait)
        weights_[gait] += (float_of(stride.weights[gait]) - weights_[gait]) * catch_up;
    veer_ += (float_of(stride.veer) - veer_) * catch_up;
    carrying_ += ((holds_load_up(activity.locomotion.record) ? 1.F : 0.F) - carrying_) * catch_up;
    if (activity.locomotion.record.mantling) {
        climbed_seconds_ = is_jump ? kClimbSeconds / 2 : climbed_seconds_ + seconds;
    } else if (weights_[sim::clip_of(sim::Gait::kClimb)] < 0.2F) {
        climbed_seconds_ = 0;
    }

    // The world's phase jumps when the cadence changes. Its steps are a little quicker or slower until it has caught
    // up.
    const float cadence = float_of(stride.cadence);
    stride_phase_ += cadence * seconds;
    const sim::Tuning wanted = phase_of(skeleton_.ragdoll, sim::Gait::kWalk, activity.locomotion, stride, activity.now);
    const float most = is_jump ? 1 : seconds * std::max(0.35F * std::abs(cadence), 0.4F);
    stride_phase_ += std::clamp(std::remainder(float_of(wanted) - stride_phase_, 1.F), -most, most);
    stride_phase_ -= std::floor(stride_phase_);
}

void Animator::blend_gaits(const Activity& activity, const sim::Stride& stride) {
    animated_.assign(skeleton_.bones.size(), {});
    float total = 0;
    for (sim::ClipIndex index = 0; index < sim::kGaits; ++index) {
        if (weights_[index] < 0.001F) continue;
        total += weights_[index];
        const auto gait = static_cast<sim::Gait>(index);
        const float phase =
            is_stepping(gait) ? stride_phase_
            : gait == sim::Gait::kClimb
                ? climbed_seconds_ / kClimbSeconds
                : float_of(phase_of(skeleton_.ragdoll, gait, activity.locomotion, stride, activity.now));
        skeleton_.clips[index].blend_into(animated_, phase, weights_[index] / total);
    }
}

void Animator::blend_landing(float seconds, bool is_jump, const Activity& activity) {
    const sim::CharacterRecord& record = activity.locomotion.record;
    if (is_jump || record.mantling || record.vehicle != sim::EntityId::kNone) falling_speed_ = landing_speed_ = 0;
    landed_seconds_ += seconds;
    if (record.footing == sim::Footing::kAirborne) {
        falling_speed_ = std::max(falling_speed_, -float_of(activity.locomotion.velocity.y));
    } else if (const float speed = std::exchange(falling_speed_, 0); speed > float_of(sim::LandingEvent::kSlowest)) {
        landing_speed_ = speed;
        landed_seconds_ = 0;
    }
    const Clip& clip = skeleton_.clips[sim::clip_of(sim::Gait::kLand)];
    const float phase = landed_seconds_ / clip.seconds;
    if (phase >= 1) landing_speed_ = 0;
    if (landing_speed_ == 0) return;
    const auto weight = [this](sim::Gait gait) { return weights_[sim::clip_of(gait)]; };
    // A runner hardly breaks its stride.
    const float room = 1 - weight(sim::Gait::kCrouch) - weight(sim::Gait::kCrawl) - 0.7F * weight(sim::Gait::kRun);
    const float fade = std::min({landed_seconds_ / 0.06F, (1 - phase) * 4, 1.F});
    clip.blend_into(animated_, phase, std::min(landing_speed_ / 7, 1.F) * std::max(room, 0.F) * fade);
}

// The upper half faces as the clip has it, however the hips are turned.
void Animator::blend_upper(sim::ClipIndex clip, float phase, float share) {
    layer_.assign(animated_.size(), {});
    skeleton_.clips[clip].blend_into(layer_, phase, 1);
    skeleton_.to_model_space(layer_, layer_transforms_);
    skeleton_.to_model_space(animated_, transforms_);
    for (std::size_t index = 0; index < animated_.size(); ++index) {
        const Skeleton::Bone& bone = skeleton_.bones[index];
        if (!bone.is_above_waist) continue;
        if (bone.parent && !skeleton_.bones[*bone.parent].is_above_waist)
            layer_[index].rotation = conjugate(transforms_[*bone.parent].rotation) * layer_transforms_[index].rotation;
        animated_[index] = blended(animated_[index], layer_[index], share);
    }
}

void Animator::lean(std::span<const sim::Quat> leans) {
    if (std::ranges::all_of(leans, [](const sim::Quat& each) { return each == sim::Quat{}; })) return;
    skeleton_.to_model_space(animated_, transforms_);
    for (std::size_t index = 0; index < animated_.size(); ++index) {
        const Skeleton::Bone& bone = skeleton_.bones[index];
        glm::quat& rotation = transforms_[index].rotation;
        if (bone.carrier) rotation = rotation_of(leans[*bone.carrier]) * rotation;
        animated_[index].rotation = bone.parent ? conjugate(transforms_[*bone.parent].rotation) * rotation : rotation;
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
