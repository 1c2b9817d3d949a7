#pragma once

#include <optional>
#include <string>
#include <vector>

#include "content/geometry/vec3d.h"
#include "sim/characters/ragdoll_type.h"

namespace crumple::content {

/// A limb in the terms of its file. Its limits are given by the body's own directions, so they still hold when `from`
/// and `to` are moved onto a skeleton in another pose.
struct LimbDraft {
    /// What does not depend on where it is: name, parent, weight, detail, limits and torques.
    sim::Limb limb;
    Vec3d from;
    Vec3d to;
    double radius = 0;
    /// If it is set, the limb's capsule lies across the body and is this wide.
    double width = 0;
    /// Takes the place of the capsule. It is placed midway along the limb.
    std::optional<sim::ConvexDef> shape;
    /// For a hinge, the way that its end moves as it bends. For a ball, the middle of its cone, or zero for its own
    /// line.
    Vec3d guide;

    /// For a hinge its angle, and for a ball the way that it points within its parent.
    struct Stance {
        std::optional<sim::Angle> bend;
        std::optional<Vec3d> direction;
    };
    Stance standing;
    Stance crouching;
};

struct RagdollDraft {
    std::vector<LimbDraft> limbs;
    sim::Material material;
    bool self_collision = true;
    std::vector<sim::LimbClip> clips;
    std::vector<sim::LimbSocket> sockets;
};

/// Throws InputError for a hinge that bends along its own line.
sim::RagdollType bake_ragdoll(const RagdollDraft& draft);

}  // namespace crumple::content
