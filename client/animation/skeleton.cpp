#include "client/animation/skeleton.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "client/math/from_fixed.h"
#include "protocol/assets/look.h"

namespace crumple::client {
namespace {

// Bounds the memory of a clip that came from a server.
constexpr std::size_t kMostClipTransforms = 500'000;

template <std::size_t Size, class List>
std::array<float, Size> keyframe_of(const List& list, std::size_t frame, double scale) {
    const std::size_t first = list.size() == Size ? 0 : Size * frame;
    std::array<float, Size> values{};
    for (std::size_t i = 0; i < Size; ++i) values[i] = static_cast<float>(list[first + i] / scale);
    return values;
}

Clip unpacked(const protocol::RigClip& stored, std::size_t bones) {
    Clip clip{static_cast<float>(std::max(stored.frames - 1, 1U)) / protocol::RigClip::kFrameRate,
              std::vector(stored.frames, LocalPose(bones))};
    for (const protocol::RigTrack& track : stored.tracks) {
        for (std::size_t frame = 0; frame < stored.frames; ++frame) {
            clip.frames[frame][track.bone] = {
                unit_rotation(to_rotation(keyframe_of<4>(track.turns, frame, protocol::LookMesh::kNormalScale))),
                to_glm(keyframe_of<3>(track.shifts, frame, protocol::LookMesh::kPositionScale))};
        }
    }
    return clip;
}

using Gait = protocol::RigGait;

/// In radians: a mean, and how far it swings either way.
struct Swing {
    float mean = 0;
    float size = 0;
};

struct GaitForm {
    float seconds = 1;
    Swing thigh;
    Swing knee;
    Swing arm;
    float elbow = 0;
    float lean = 0;
};

/// In the order of Gait.
constexpr std::array<GaitForm, kGaits> kGaitForms{{
    {4, {}, {0.03F, 0}, {0, 0.02F}},
    {1, {0.1F, 0.42F}, {0.4F, 0.4F}, {0, 0.35F}, 0.15F, 0.04F},
    {0.7F, {0.3F, 0.75F}, {0.95F, 0.75F}, {-0.1F, 0.7F}, 1.3F, 0.2F},
    {1, {0.45F, 0.1F}, {0.8F, 0}, {0.5F, 0.1F}, 0.6F, 0.1F},
    {1, {0, 0.25F}, {0, 0.2F}, {0.5F, 0.2F}},
    {1.4F, {0.05F, 0.1F}, {0.4F, 0.35F}, {2.5F, 0.35F}, 0.5F, std::numbers::pi_v<float> / 2},
    {1, {1.55F, 0}, {0.6F, 0}, {1.F, 0}, 0.5F, -0.3F},
}};

glm::quat rotation_of_limb(const sim::Limb& limb, Gait gait, float cycle) {
    const GaitForm& form = kGaitForms[static_cast<std::size_t>(gait)];
    const glm::quat base = rotation_of(gait == Gait::kCrouch ? limb.crouching : limb.standing);
    const float angle = cycle + (limb.name.starts_with("right_") ? std::numbers::pi_v<float> : 0);
    const auto forward = [&](float by) { return glm::angleAxis(-by, kLeft) * base; };
    const auto bent = [&](float by) { return glm::angleAxis(by, rotation_of(limb.frame) * kLeft) * base; };
    if (limb.name.ends_with("thigh")) return forward(form.thigh.mean + form.thigh.size * std::sin(angle));
    // A knee bends most while its leg comes forward.
    if (limb.name.ends_with("shin")) return bent(form.knee.mean + form.knee.size * std::cos(angle));
    if (limb.name.ends_with("upper_arm")) return forward(form.arm.mean - form.arm.size * std::sin(angle));
    if (limb.name.ends_with("forearm")) return bent(form.elbow);
    return base;
}

// Lowers the root until the lowest limb is as near the ground as it is at rest.
void ground_pose(const Skeleton& skeleton, Gait gait, std::size_t root, LocalPose& pose) {
    std::vector<BoneTransform> transforms;
    skeleton.to_model_space(pose, transforms);
    float lowest = HUGE_VALF;
    float lowest_at_rest = HUGE_VALF;
    for (std::size_t index = 0; index < transforms.size(); ++index) {
        if (!skeleton.bones[index].limb) continue;
        lowest = std::min(lowest, transforms[index].apply(skeleton.bones[index].origin)[1]);
        lowest_at_rest = std::min(lowest_at_rest, skeleton.bones[index].origin[1]);
    }
    const bool rests_on_trunk = gait == Gait::kCrawl || gait == Gait::kSit;
    if (gait != Gait::kAirborne)
        pose[root].translation[1] =
            rests_on_trunk ? skeleton.height * 0.09F - skeleton.bones[root].origin[1] : lowest_at_rest - lowest;
}

/// A gait for a skeleton that has no clip of it: its ragdoll's pose, with the humanoid's limbs swinging by name.
Clip procedural_gait(const Skeleton& skeleton, Gait gait) {
    constexpr int kSteps = 24;
    const GaitForm& form = kGaitForms[static_cast<std::size_t>(gait)];
    Clip clip{form.seconds};
    for (int step = 0; step <= kSteps; ++step) {
        LocalPose& pose = clip.frames.emplace_back(skeleton.bones.size());
        std::optional<std::size_t> root;
        for (std::size_t index = 0; index < pose.size(); ++index) {
            const std::optional<std::size_t> limb = skeleton.bones[index].limb;
            if (!limb) continue;
            if (*limb == 0) root = index;
            pose[index].rotation =
                *limb == 0 ? glm::angleAxis(form.lean, kLeft)
                           : rotation_of_limb(skeleton.ragdoll.limbs[*limb], gait,
                                              2 * std::numbers::pi_v<float> * static_cast<float>(step) / kSteps);
        }
        if (root) ground_pose(skeleton, gait, *root, pose);
    }
    return clip;
}

}  // namespace

BoneTransform operator*(const BoneTransform& outer, const BoneTransform& inner) {
    return {outer.rotation * inner.rotation, outer.apply(inner.translation)};
}

BoneTransform inverted(const BoneTransform& transform) {
    const glm::quat back = conjugate(transform.rotation);
    return {back, back * -transform.translation};
}

BoneTransform blended(const BoneTransform& from, const BoneTransform& until, float share) {
    return {nlerp(from.rotation, until.rotation, share), mix(from.translation, until.translation, share)};
}

void Clip::blend_into(LocalPose& pose, float phase, float share) const {
    const float place = std::clamp(phase, 0.F, 1.F) * static_cast<float>(frames.size() - 1);
    const auto first = static_cast<std::size_t>(place);
    const LocalPose& next = frames[std::min(first + 1, frames.size() - 1)];
    for (std::size_t bone = 0; bone < pose.size(); ++bone)
        pose[bone] = blended(pose[bone], blended(frames[first][bone], next[bone], place - std::floor(place)), share);
}

Skeleton::Skeleton(const protocol::Rig& rig, sim::RagdollType type, float tallness)
    : ragdoll(std::move(type)), height(tallness) {
    for (const protocol::RigBone& bone : rig.bones) {
        bones.push_back({bone.name, bone.parent,
                         to_glm(keyframe_of<3>(bone.origin, 0, protocol::LookMesh::kPositionScale)),
                         ragdoll.find(bone.limb), bone.dangles});
    }
    for (std::size_t index = 0; rig.bones.empty() && index < ragdoll.limbs.size(); ++index) {
        const sim::Limb& limb = ragdoll.limbs[index];
        bones.push_back({limb.name, index > 0 ? std::optional<std::size_t>(limb.parent) : std::nullopt,
                         vec3_of(limb.joint), index});
    }
    for (const protocol::RigClip& clip : rig.clips) {
        Clip& slot = clips[static_cast<std::size_t>(clip.gait)];
        const std::size_t width = std::max({bones.size(), clip.tracks.size(), std::size_t{1}});
        if (slot.frames.empty() && clip.frames <= kMostClipTransforms / width) slot = unpacked(clip, bones.size());
    }
    for (std::size_t gait = 0; gait < kGaits; ++gait) {
        if (clips[gait].frames.empty()) clips[gait] = procedural_gait(*this, static_cast<protocol::RigGait>(gait));
    }
}

void Skeleton::to_model_space(const LocalPose& pose, std::vector<BoneTransform>& transforms) const {
    transforms.resize(bones.size());
    for (std::size_t index = 0; index < bones.size(); ++index) {
        const Bone& bone = bones[index];
        const BoneTransform own{pose[index].rotation,
                                bone.origin + pose[index].translation - pose[index].rotation * bone.origin};
        transforms[index] = bone.parent ? transforms[*bone.parent] * own : own;
    }
}

void Skeleton::to_local_space(std::span<const BoneTransform> transforms, LocalPose& pose) const {
    pose.resize(bones.size());
    for (std::size_t index = 0; index < bones.size(); ++index) {
        const Bone& bone = bones[index];
        const BoneTransform own =
            bone.parent ? inverted(transforms[*bone.parent]) * transforms[index] : transforms[index];
        pose[index] = {own.rotation, own.apply(bone.origin) - bone.origin};
    }
}

}  // namespace crumple::client
