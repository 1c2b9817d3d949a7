#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/math/vectors.h"
#include "protocol/assets/rig.h"
#include "sim/characters/ragdoll_type.h"

namespace crumple::client {

/// Rotates a point about a centre, then translates it. A bone's local transform is about its origin, and any other
/// about zero.
struct BoneTransform {
    glm::quat rotation = kNoRotation;
    glm::vec3 translation{};

    glm::vec3 apply(const glm::vec3& point) const { return rotation * point + translation; }
};

/// Applies `inner` first.
BoneTransform operator*(const BoneTransform& outer, const BoneTransform& inner);
BoneTransform inverted(const BoneTransform& transform);
/// The shorter way round.
BoneTransform blended(const BoneTransform& from, const BoneTransform& until, float share);

/// Each bone's transform, within its parent.
using LocalPose = std::vector<BoneTransform>;

/// A loop whose last frame is as its first.
struct Clip {
    float seconds = 1;
    std::vector<LocalPose> frames;

    /// Blends the pose by a share toward the clip at this phase, from 0 to 1.
    void blend_into(LocalPose& pose, float phase, float share) const;
};

inline constexpr std::size_t kGaits = static_cast<std::size_t>(last_value(protocol::RigGait{})) + 1;

struct Skeleton {
    struct Bone {
        std::string name;
        std::optional<std::size_t> parent;
        glm::vec3 origin{};
        std::optional<std::size_t> limb;
        bool dangles = false;
    };

    /// A rig without bones gives a bone for each limb. A gait without a clip gets one made from the ragdoll's own
    /// poses.
    Skeleton(const protocol::Rig& rig, sim::RagdollType type, float tallness);

    /// Gives each bone's transform from the rest pose, through all of its parents.
    void to_model_space(const LocalPose& pose, std::vector<BoneTransform>& transforms) const;
    /// The reverse of that.
    void to_local_space(std::span<const BoneTransform> transforms, LocalPose& pose) const;

    sim::RagdollType ragdoll;
    float height;
    std::vector<Bone> bones;
    std::array<Clip, kGaits> clips;
};

}  // namespace crumple::client
