#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/characters/ragdoll_type.h"
#include "sim/collision/shape_query.h"

namespace crumple::sim {

/// The first three are the postures.
enum class Stance : std::uint8_t { kStand, kCrouch, kProne, kSit, kDown };

Stance stance_of(const CharacterRecord& record);

/// What rays meet of a character: its ragdoll's limbs, posed for each stance. A server and its clients share this, so
/// that both name the same limb. A hit's `part` is its limb's index.
class LimbShapes {
public:
    /// Throws InputError for a type outside the limits.
    explicit LimbShapes(const RagdollType& type);

    const std::string& name_of(std::size_t limb) const { return names_[limb]; }
    const Material& material() const { return material_; }
    /// From the character's origin to the furthest that any ray can meet.
    Length reach() const { return reach_; }

    /// In the character's frame. It meets nothing of one that is down, whose limbs are bodies.
    std::optional<ShapeHit> cast_ray(Stance stance, const Segment& ray) const;

private:
    std::vector<std::string> names_;
    Material material_;
    /// By stance.
    std::vector<SharedShape> shapes_;
    /// The legs of one that stands, and how near to them a ray counts as a hit.
    SharedShape legs_;
    SharedConvex leg_margin_;
    Length reach_;
};

}  // namespace crumple::sim
