#include "client/animation/skeleton.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "client/math/from_fixed.h"
#include "protocol/assets/look.h"

namespace crumple::client {
namespace {

// Bounds the memory of the clips that came from a server.
constexpr std::size_t kMostClipTransforms = 2'500'000;

template <std::size_t Size, class List>
std::array<float, Size> keyframe_of(const List& list, std::size_t frame, double scale) {
    const std::size_t first = list.size() == Size ? 0 : Size * frame;
    std::array<float, Size> values{};
    for (std::size_t i = 0; i < Size; ++i) values[i] = static_cast<float>(list[first + i] / scale);
    return values;
}

Clip unpacked(const protocol::RigClip& stored, std::size_t bones) {
    Clip clip{static_cast<float>(std::max(stored.frames - 1, 1U)) / sim::kClipRate,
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

Clip clip_of_limbs(const Skeleton& skeleton, sim::ClipIndex index, int steps) {
    Clip clip{static_cast<float>(frames_of(skeleton.ragdoll, index)) / sim::kClipRate};
    for (int step = 0; step <= steps; ++step) {
        const sim::LimbTurns limbs = sample_clip(skeleton.ragdoll, index, sim::Tuning::of(step, std::max(steps, 1)));
        LocalPose& pose = clip.frames.emplace_back(skeleton.bones.size());
        for (std::size_t bone = 0; bone < pose.size(); ++bone) {
            if (const std::optional<std::size_t> limb = skeleton.bones[bone].limb)
                pose[bone] = {rotation_of(limbs.turns[*limb]), *limb == 0 ? vec3_of(limbs.shift) : glm::vec3{}};
        }
    }
    return clip;
}

std::optional<LimbRod> rod_of(const sim::ChildDef& shape) {
    const glm::vec3 centre = vec3_of(shape.position);
    if (const auto* ball = std::get_if<sim::SphereDef>(&shape.convex))
        return LimbRod{centre, centre, float_of(ball->radius)};
    const auto* capsule = std::get_if<sim::CapsuleDef>(&shape.convex);
    if (capsule == nullptr) return std::nullopt;
    const glm::vec3 half = rotation_of(shape.rotation) * (kUp * (float_of(capsule->length) / 2));
    return LimbRod{centre - half, centre + half, float_of(capsule->radius)};
}

// Null if it has none.
const protocol::RigClip* stored_clip(const protocol::Rig& rig, const sim::RagdollType& type, sim::ClipIndex index) {
    const auto found = std::ranges::find_if(rig.clips, [&](const protocol::RigClip& clip) {
        if (index < sim::kGaits) return sim::clip_of(clip.gait) == index;
        return clip.gait == type.clips[index - sim::kGaits].gait && clip.name == type.clips[index - sim::kGaits].name;
    });
    return found == rig.clips.end() ? nullptr : &*found;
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

float LimbRod::distance_from_axis(const glm::vec3& point) const {
    const glm::vec3 axis = to - from;
    return length(point - from -
                  axis * std::clamp(dot(point - from, axis) / std::max(dot(axis, axis), 1e-9F), 0.F, 1.F));
}

Skeleton::Skeleton(const protocol::Rig& rig, sim::RagdollType type, sim::Length tallness)
    : ragdoll(std::move(type)), height(tallness) {
    for (const protocol::RigBone& bone : rig.bones) {
        bones.push_back({bone.name, bone.parent,
                         to_glm(keyframe_of<3>(bone.origin, 0, protocol::LookMesh::kPositionScale)),
                         ragdoll.find(bone.limb), bone.dangles ? std::optional(bone.spring) : std::nullopt});
    }
    for (std::size_t index = 0; rig.bones.empty() && index < ragdoll.limbs.size(); ++index) {
        const sim::Limb& limb = ragdoll.limbs[index];
        bones.push_back({limb.name, index > 0 ? std::optional<std::size_t>(limb.parent) : std::nullopt,
                         vec3_of(limb.joint), index});
    }
    for (const sim::Limb& limb : ragdoll.limbs) rods.push_back(rod_of(limb.shape));
    for (Bone& bone : bones) {
        bone.carrier = bone.limb || !bone.parent ? bone.limb : bones[*bone.parent].carrier;
        bone.is_above_waist = bone.carrier && is_above_waist(ragdoll, *bone.carrier);
    }
    std::size_t room = kMostClipTransforms;
    const auto takes_room = [&](std::size_t frames, std::size_t width) {
        const bool fits = frames <= room / width;
        if (fits) room -= frames * width;
        return fits;
    };
    for (sim::ClipIndex index = 0; index < sim::kGaits + ragdoll.clips.size(); ++index) {
        constexpr int kSteps = 24;
        const protocol::RigClip* stored = stored_clip(rig, ragdoll, index);
        if (stored != nullptr && takes_room(stored->frames, std::max(bones.size(), stored->tracks.size()))) {
            clips.push_back(unpacked(*stored, bones.size()));
        } else {
            clips.push_back(clip_of_limbs(*this, index, takes_room(kSteps, bones.size()) ? kSteps : 0));
        }
    }
}

std::optional<std::size_t> Skeleton::find(std::string_view name) const {
    auto found = std::ranges::find(bones, name, &Bone::name);
    if (const auto limb = ragdoll.find(name); limb && found == bones.end())
        found = std::ranges::find(bones, limb, &Bone::limb);
    return found == bones.end() ? std::nullopt : std::optional<std::size_t>(found - bones.begin());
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
