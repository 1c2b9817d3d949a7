#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/math/vectors.h"
#include "protocol/assets/rig.h"
#include "sim/characters/limb_clips.h"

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

struct Clip {
    float seconds = 1;
    std::vector<LocalPose> frames;

    /// Blends the pose by a share toward the clip at this phase, from 0 to 1.
    void blend_into(LocalPose& pose, float phase, float share) const;
};

/// A limb's capsule or sphere, in the rest pose.
struct LimbRod {
    glm::vec3 from{};
    glm::vec3 to{};
    float radius = 0;

    float distance_from_axis(const glm::vec3& point) const;
};

struct Skeleton {
    struct Bone {
        std::string name;
        std::optional<std::size_t> parent;
        glm::vec3 origin{};
        std::optional<std::size_t> limb;
        /// Set if it dangles.
        std::optional<protocol::RigSpring> spring;
        /// That of the nearest bone at or above it that has one.
        std::optional<std::size_t> carrier;
        bool is_above_waist = false;
    };

    /// A rig without bones gives a bone for each limb. A clip that it lacks moves only the ragdoll's limbs.
    Skeleton(const protocol::Rig& rig, sim::RagdollType type, sim::Length tallness);

    /// By its own name, or its limb's.
    std::optional<std::size_t> find(std::string_view name) const;
    /// Gives each bone's transform from the rest pose, through all of its parents.
    void to_model_space(const LocalPose& pose, std::vector<BoneTransform>& transforms) const;
    /// The reverse of that.
    void to_local_space(std::span<const BoneTransform> transforms, LocalPose& pose) const;

    sim::RagdollType ragdoll;
    sim::Length height;
    std::vector<Bone> bones;
    /// By limb. A box has none.
    std::vector<std::optional<LimbRod>> rods;
    /// By sim::ClipIndex.
    std::vector<Clip> clips;
};

}  // namespace crumple::client
