#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/drawing/vectors.h"
#include "protocol/assets/rig.h"
#include "sim/characters/ragdoll_type.h"

namespace crumple::client::drawing {

/// Turns a point about a centre, then shifts it. A bone's own move is about its origin, and any other about zero.
struct Move {
    Rotation turn{0, 0, 0, 1};
    Float3 shift{};

    Float3 apply(const Float3& point) const { return rotated(turn, point) + shift; }
};

/// Applies `inner` first.
Move composed(const Move& outer, const Move& inner);
Move inverted(const Move& move);
/// The shorter way round.
Move blended(const Move& from, const Move& until, float share);

/// Each bone's own move, within its parent.
using Stance = std::vector<Move>;

/// A loop whose last frame is as its first.
struct Clip {
    float seconds = 1;
    std::vector<Stance> frames;

    /// Moves the stance by a share toward the clip at this phase, from 0 to 1.
    void blend_into(Stance& stance, float phase, float share) const;
};

inline constexpr std::size_t kGaits = static_cast<std::size_t>(last_value(protocol::RigGait{})) + 1;

struct Skeleton {
    struct Bone {
        std::string name;
        std::optional<std::size_t> parent;
        Float3 origin{};
        std::optional<std::size_t> limb;
        bool dangles = false;
    };

    /// A rig without bones gives a bone for each limb. A gait without a clip gets one made from the ragdoll's stances.
    Skeleton(const protocol::Rig& rig, sim::RagdollType type, float tallness);

    /// From the rest pose to the stance, for each bone.
    void unfold(const Stance& stance, std::vector<Move>& moves) const;
    /// The reverse of that.
    void fold(std::span<const Move> moves, Stance& stance) const;

    sim::RagdollType ragdoll;
    float height;
    std::vector<Bone> bones;
    std::array<Clip, kGaits> clips;
};

}  // namespace crumple::client::drawing
