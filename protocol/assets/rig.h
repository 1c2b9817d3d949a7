// A character's skeleton and animations, as baked data. Each bone has the character's own axes in the rest pose, so a
// vertex needs no other frame than the character's.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/effects/effect_set.h"
#include "sim/characters/gait.h"
#include "sim/math/fields.h"

namespace crumple::protocol {

/// As a BoneChain has them.
struct RigSpring {
    sim::Number frequency = 3_number;
    sim::Number damping = 0.3_number;
    sim::Number gravity = 1_number;
    sim::Number drag = 0.2_number;
    sim::Number radius = 0.02_number;

    CRUMPLE_FIELDS(RigSpring, frequency, damping, gravity, drag, radius)
};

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
    RigSpring spring;

    CRUMPLE_FIELDS(RigBone, name, parent, origin, limb, dangles, spring)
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

/// Its frames come at sim::kClipRate. If it loops, its last is as its first.
struct RigClip {
    std::string name;
    sim::Gait gait = sim::Gait::kIdle;
    std::uint32_t frames = 1;
    std::vector<RigTrack> tracks;

    CRUMPLE_FIELDS(RigClip, name, gait, frames, tracks)
};

struct Rig {
    static constexpr std::size_t kMaxBones = 1'024;

    std::vector<RigBone> bones;
    std::vector<RigClip> clips;
    /// The scene's, for its cloth and its dangling bones.
    sim::Velocity wind;
    sim::Number gusts = 0.4_number;

    CRUMPLE_FIELDS(Rig, bones, clips, wind, gusts)
};

/// What a mesh is to a piece of cloth.
struct RigCloth {
    /// Meshes with one number are one piece, which lies over those with lower numbers.
    std::uint16_t garment = 0;
    /// A coarse mesh is only simulated, and a fine one that it moves is only drawn.
    bool simulated = true;
    bool drawn = true;
    std::optional<FabricDef> fabric;

    CRUMPLE_FIELDS(RigCloth, garment, simulated, drawn, fabric)
};

/// How the bones move a mesh's vertices.
struct RigSkin {
    /// Four for each vertex. The weights are shares of their sum.
    std::vector<std::uint16_t> bones;
    std::vector<std::uint8_t> weights;
    /// For cloth, one for each vertex: how many millimetres it may stray from where the bones put it.
    std::vector<std::uint16_t> slack;
    /// Cloth without one is a piece by itself.
    std::optional<RigCloth> cloth;

    CRUMPLE_FIELDS(RigSkin, bones, weights, slack, cloth)
};

/// Both throw InputError unless the lists agree in length and every index is in range.
void validate(const Rig& rig);
void validate(const RigSkin& skin, std::size_t vertices, const Rig& rig);

}  // namespace crumple::protocol
