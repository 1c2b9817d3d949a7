#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/characters/limb_animation.h"
#include "sim/collision/shape_query.h"

namespace crumple::sim {

/// With the time, all that a character's pose follows from.
struct Posing {
    Locomotion locomotion;
    AnimationRecord animation;
};

/// What rays meet of a character: its ragdoll's limbs, as they are animated. A server and its clients share this, so
/// that both name the same limb. A hit's `part` is its limb's index.
class LimbShapes {
public:
    /// Throws InputError for a type outside the limits.
    explicit LimbShapes(const RagdollType& type);

    const RagdollType& type() const { return type_; }
    /// From the character's origin to the furthest that a ray can meet it.
    Length reach() const { return reach_; }

    /// In the character's frame. It meets nothing of one that is down, whose limbs are bodies.
    std::optional<ShapeHit> cast_ray(Length height, const Posing& posing, const Moment& now, const Segment& ray) const;
    /// At one limb, in the frame that it has at rest.
    std::optional<ShapeHit> cast_ray_at_limb(std::size_t limb, const Segment& ray) const;

private:
    RagdollType type_;
    /// By limb.
    std::vector<SharedShape> shapes_;
    std::vector<std::size_t> legs_;
    /// How near to a leg a ray counts as a hit.
    SharedConvex leg_margin_;
    Length reach_;
};

}  // namespace crumple::sim
