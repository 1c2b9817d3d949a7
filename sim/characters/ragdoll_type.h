#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/characters/gait.h"
#include "sim/collision/shape_def.h"
#include "sim/core/assets.h"
#include "sim/core/character_data.h"
#include "sim/joints/joint.h"

namespace crumple::sim {

/// One part of a ragdoll. Places and directions are those of its rest pose, in the character's frame.
struct Limb {
    std::string name;
    /// An earlier limb. The first limb has none, and no use for what describes a joint.
    std::uint16_t parent = 0;
    ChildDef shape;
    /// Its share of the character's mass is this over the sum of all.
    Number weight = 1_number;
    /// Below this detail it is one body with its parent.
    Detail least_detail = Detail::kLow;

    Offset joint;
    /// The joint's frames on the parent and on the limb.
    Quat parent_frame;
    Quat frame;
    /// A hinge turns within `limits`. A ball twists within them, and swings within `cone`.
    bool is_hinge = false;
    JointRange limits;
    Angle cone;
    Torque friction;
    /// Of its motor at full power.
    Torque strength;

    /// How it is turned about its joint, within its parent, in these postures. Lying down is standing, tipped over.
    Quat standing;
    Quat crouching;

    CRUMPLE_FIELDS(Limb, name, parent, shape, weight, least_detail, joint, parent_frame, frame, is_hinge, limits, cone,
                   friction, strength, standing, crouching)
};

/// One of a model's clips, as far as it moves the limbs.
struct LimbClip {
    std::string name;
    Gait gait = Gait::kExtra;
    /// For each frame: where the first limb's joint is, from its rest.
    std::vector<Offset> shifts;
    /// For each frame, and in it for each limb: x, y, z and w of its turn within its parent, in 32,767ths.
    std::vector<std::int16_t> turns;

    CRUMPLE_FIELDS(LimbClip, name, gait, shifts, turns)
};

/// A node of a model, to which something can be attached.
struct LimbSocket {
    std::string name;
    /// That it is on.
    std::uint16_t limb = 0;
    Offset origin;

    CRUMPLE_FIELDS(LimbSocket, name, limb, origin)
};

struct RagdollType {
    static constexpr std::size_t kMaxLimbs = 64;
    static constexpr std::size_t kMaxClips = 256;
    /// Of all clips together.
    static constexpr std::size_t kMaxFrames = 18'000;
    static constexpr std::size_t kMaxSockets = 1'024;

    std::vector<Limb> limbs;
    Material material;
    /// Whether limbs that are not neighbours collide with each other.
    bool self_collision = true;
    std::vector<LimbClip> clips;
    std::vector<LimbSocket> sockets;

    std::optional<std::size_t> find(std::string_view limb) const {
        for (std::size_t index = 0; index < limbs.size(); ++index) {
            if (limbs[index].name == limb) return index;
        }
        return std::nullopt;
    }

    CRUMPLE_FIELDS(RagdollType, limbs, material, self_collision, clips, sockets)
};

}  // namespace crumple::sim
