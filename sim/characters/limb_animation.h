// A character's pose follows from how it moves, its AnimationRecord and the time, with no state of its own. So the
// world can work it out when it needs it, and a client that joins late draws what all others do.
#pragma once

#include <array>

#include "sim/characters/limb_clips.h"
#include "sim/core/animation_data.h"

namespace crumple::sim {

struct Locomotion {
    CharacterRecord record;
    /// In its own frame, and relative to what it stands on.
    Velocity velocity;
    /// From straight ahead.
    Aim aim;
    /// Its entity, which keeps a crowd out of step.
    EntityId seed = EntityId::kNone;
};

struct Moment {
    Tick tick = 0;
    int tick_rate = 60;
    /// Of a tick. It may be negative.
    Tuning fraction;
};

/// What its legs do.
struct Stride {
    /// They add up to 1.
    std::array<Tuning, kGaits> weights{};
    /// Strides a second, negative backward. It has coarse steps, so that it is the same for a speed that was rounded.
    Tuning cadence;
    /// How far to its left its legs point, when it does not walk the way that it faces.
    Angle veer;
};

Stride stride_of(const RagdollType& type, Length height, const Locomotion& locomotion);
/// Whether it goes by a stride's phase, which all such gaits share so that their feet agree.
bool is_stepping(Gait gait);
Tuning phase_of(const RagdollType& type, Gait gait, const Locomotion& locomotion, const Stride& stride,
                const Moment& now);

/// Whether its arms are round a load.
inline bool holds_load_up(const CharacterRecord& record) {
    return record.load != BodyId::kNone && record.vehicle == EntityId::kNone && record.posture != Posture::kProne;
}

/// Where a game's clip has got to.
struct ClipProgress {
    ClipIndex clip = 0;
    Tuning phase;
    /// It fades in, and out at its end.
    Tuning weight;
};

/// Nothing once it is over.
std::optional<ClipProgress> progress_of(const RagdollType& type, const std::optional<PlayingClip>& playing,
                                        const Moment& now);

/// It is still again this long after a flinch has begun.
inline constexpr Duration kFlinchTime = 0.6_s;
/// The furthest turn of a flinch, for each radian a second that the blow gave the limb.
inline constexpr Duration kFlinchReach = 0.049_s;

/// For each limb, a further rotation in the character's frame: for its veer, its aim and a flinch.
std::vector<Quat> leans_of(const RagdollType& type, const Locomotion& locomotion, const Stride& stride,
                           const AnimationRecord& record, const Moment& now);

/// Where each limb's frame is in the character's.
std::vector<Pose> animated_poses(const RagdollType& type, Length height, const Locomotion& locomotion,
                                 const AnimationRecord& record, const Moment& now);

/// A socket, or else the start of the limb so named.
std::optional<LimbSocket> find_socket(const RagdollType& type, std::string_view name);

/// Throws InputError for numbers that the arithmetic is not built for.
void validate(const AnimationRecord& record);

}  // namespace crumple::sim
