// A character's skeleton and animations, as baked data. Each bone has the character's own axes in the rest pose, so a
// vertex needs no other frame than the character's.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/math/fields.h"

namespace crumple::protocol {

struct RigBone {
    /// The source's.
    std::string name;
    /// An earlier bone.
    std::optional<std::uint16_t> parent;
    /// At LookMesh::kPositionScale.
    std::array<std::int32_t, 3> origin{};
    /// The ragdoll's limb that starts at it, if any.
    std::string limb;
    /// It swings on a spring, as hair or an aerial does.
    bool dangles = false;

    CRUMPLE_FIELDS(RigBone, name, parent, origin, limb, dangles)
};

/// How one bone leaves its rest pose, within its parent. A list holds one frame, or all of its clip's.
struct RigTrack {
    std::uint16_t bone = 0;
    /// About its origin: x, y, z, w, at LookMesh::kNormalScale.
    std::vector<std::int16_t> turns;
    /// x, y, z, at LookMesh::kPositionScale.
    std::vector<std::int32_t> shifts;

    CRUMPLE_FIELDS(RigTrack, bone, turns, shifts)
};

enum class RigGait : std::uint8_t { kIdle, kWalk, kRun, kAirborne, kCrouch, kCrawl, kSit };
constexpr RigGait last_value(RigGait) { return RigGait::kSit; }

/// It loops, so its last frame is as its first.
struct RigClip {
    static constexpr int kFrameRate = 30;

    std::string name;
    RigGait gait = RigGait::kIdle;
    std::uint32_t frames = 1;
    std::vector<RigTrack> tracks;

    CRUMPLE_FIELDS(RigClip, name, gait, frames, tracks)
};

struct Rig {
    static constexpr std::size_t kMaxBones = 1'024;

    std::vector<RigBone> bones;
    std::vector<RigClip> clips;

    CRUMPLE_FIELDS(Rig, bones, clips)
};

/// How the bones move a mesh's vertices.
struct RigSkin {
    /// Four for each vertex. The weights are shares of their sum.
    std::vector<std::uint16_t> bones;
    std::vector<std::uint8_t> weights;
    /// For cloth, one for each vertex: how many millimetres it may stray from where the bones put it.
    std::vector<std::uint16_t> slack;

    CRUMPLE_FIELDS(RigSkin, bones, weights, slack)
};

/// Both throw InputError unless the lists agree in length and every index is in range.
void validate(const Rig& rig);
void validate(const RigSkin& skin, std::size_t vertices, const Rig& rig);

}  // namespace crumple::protocol
