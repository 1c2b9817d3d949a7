// What a game adds to a character's own movement: its clips, and things on its bones.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/core/ids.h"
#include "sim/math/fields.h"
#include "sim/math/rotation.h"

namespace crumple::sim {

/// Plays one of a character's clips in place of the last one on the same part of its body.
struct Animate {
    static constexpr Tuning kFastest = 10_tuning;

    EntityId target = EntityId::kNone;
    /// Empty to stop.
    std::string clip;
    /// Only from the waist up, while the legs go on as they were.
    bool upper = false;
    /// With neither, it plays once. With `hold`, it then stays in its last pose.
    bool loop = false;
    bool hold = false;
    Tuning speed = Tuning::one();
    /// While the character is a ragdoll, its motors follow the clip with this share of their strength.
    Tuning power;

    CRUMPLE_FIELDS(Animate, target, clip, upper, loop, hold, speed, power)
};

/// Fixes a plain dynamic body to a character's bone. It goes with that, and meets nothing, until it is detached.
struct AttachToBone {
    EntityId target = EntityId::kNone;
    EntityId body = EntityId::kNone;
    /// A limb, or a node of its model.
    std::string bone;
    /// From where the bone starts, along the character's axes in its rest pose.
    Offset position;
    Quat rotation;

    CRUMPLE_FIELDS(AttachToBone, target, body, bone, position, rotation)
};

/// Lets the body go, with the velocity that it has.
struct DetachFromBone {
    EntityId target = EntityId::kNone;
    EntityId body = EntityId::kNone;

    CRUMPLE_FIELDS(DetachFromBone, target, body)
};

using AnimationCommand = std::variant<Animate, AttachToBone, DetachFromBone>;

struct PlayingClip {
    std::string clip;
    Tick start = 0;
    bool loop = false;
    bool hold = false;
    Tuning speed = Tuning::one();
    Tuning power;

    CRUMPLE_FIELDS(PlayingClip, clip, start, loop, hold, speed, power)
};

/// A blow that was too light to fell it.
struct Flinch {
    /// A place in its ragdoll's list.
    std::uint16_t limb = 0;
    Tick start = 0;
    /// The furthest that the limb turns, in the character's frame, as a vector for rotation_by().
    Vec3<Angle> turn;

    CRUMPLE_FIELDS(Flinch, limb, start, turn)
};

struct BoneAttachment {
    EntityId body = EntityId::kNone;
    std::string bone;
    Offset position;
    Quat rotation;

    CRUMPLE_FIELDS(BoneAttachment, body, bone, position, rotation)
};

/// With a character's movement and the tick, this gives its pose.
struct AnimationRecord {
    static constexpr std::size_t kMaxAttachments = 16;

    std::optional<PlayingClip> whole;
    std::optional<PlayingClip> upper;
    std::optional<Flinch> flinch;
    std::vector<BoneAttachment> attachments;

    CRUMPLE_FIELDS(AnimationRecord, whole, upper, flinch, attachments)
};

}  // namespace crumple::sim
