#pragma once

#include <optional>
#include <string>
#include <vector>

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

struct RagdollType {
    static constexpr std::size_t kMaxLimbs = 64;

    std::vector<Limb> limbs;
    Material material;
    /// Whether limbs that are not neighbours collide with each other.
    bool self_collision = true;

    std::optional<std::size_t> find(std::string_view limb) const {
        for (std::size_t index = 0; index < limbs.size(); ++index) {
            if (limbs[index].name == limb) return index;
        }
        return std::nullopt;
    }

    CRUMPLE_FIELDS(RagdollType, limbs, material, self_collision)
};

}  // namespace crumple::sim
