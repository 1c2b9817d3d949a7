// A ragdoll type's clips: its model's, and for each gait that those lack, one that is made from its stances.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/characters/ragdoll_type.h"
#include "sim/math/pose.h"

namespace crumple::sim {

/// A pose of all of a type's limbs.
struct LimbTurns {
    /// Each about its joint, from the rest pose and within its parent.
    std::vector<Quat> turns;
    /// Of the first limb's joint.
    Offset shift;
};

/// Below kGaits it is a Gait. From there on it counts the type's own list.
using ClipIndex = std::size_t;
constexpr ClipIndex clip_of(Gait gait) { return static_cast<ClipIndex>(gait); }

/// By the model's name for it, or by a gait's.
std::optional<ClipIndex> find_clip(const RagdollType& type, std::string_view name);
/// Its length, in frames. At least 1.
int frames_of(const RagdollType& type, ClipIndex clip);
/// `phase` is from 0 to 1.
LimbTurns sample_clip(const RagdollType& type, ClipIndex clip, Tuning phase);

/// The shorter way round.
Quat blended(const Quat& from, const Quat& until, Tuning share);
/// Each limb's rotation, through all of its parents.
std::vector<Quat> rotations_of(const RagdollType& type, std::span<const Quat> turns);
/// Where each limb's frame is in the character's, if they have these rotations and hang together.
std::vector<Pose> poses_of(const RagdollType& type, std::span<const Quat> rotations, const Offset& shift);
/// All but the first limb, the thighs and what hangs from those.
bool is_above_waist(const RagdollType& type, std::size_t limb);

/// For the clips and sockets. Throws InputError.
void validate_clips(const RagdollType& type);

}  // namespace crumple::sim
