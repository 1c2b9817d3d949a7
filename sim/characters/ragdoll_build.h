#pragma once

#include <span>

#include "sim/characters/ragdoll_type.h"
#include "sim/collision/mass.h"
#include "sim/core/character_data.h"
#include "sim/math/assert.h"
#include "sim/math/pose.h"

namespace crumple::sim {

/// A ragdoll at one level of detail, as bodies. All of them have the character's frame for their shapes.
class RagdollBuild {
public:
    struct Part {
        /// The limb that names it, and whose joint it has.
        std::size_t limb = 0;
        /// An earlier part.
        std::size_t parent = 0;
        SharedShape shape;
        /// For a character of 1 kg.
        MassProperties mass;
    };

    /// Throws InputError for a type outside the limits.
    RagdollBuild(RagdollType type, Detail detail);

    const RagdollType& type() const { return type_; }
    std::span<const Part> parts() const { return parts_; }
    const Limb& limb_of(std::size_t part) const {
        CRUMPLE_ASSERT(part < parts_.size());
        return type_.limbs[parts_[part].limb];
    }
    /// Parts that no joint joins, but that are too near in the skeleton to collide.
    std::span<const std::pair<std::size_t, std::size_t>> near_pairs() const { return near_pairs_; }

    /// Each part's pose, as near to that of its limb as the joints allow. `poses` is by limb.
    std::vector<Pose> assemble(std::span<const Pose> poses) const;
    /// The part that a limb is, or is merged into.
    std::size_t part_of(std::size_t limb) const { return part_of_[limb]; }

private:
    void find_near_pairs();

    RagdollType type_;
    std::vector<Part> parts_;
    std::vector<std::size_t> part_of_;
    std::vector<std::pair<std::size_t, std::size_t>> near_pairs_;
};

/// The nearest turn that the limb's joint allows.
Quat within_limits(const Limb& limb, const Quat& turn);

/// The rules of a limb's joint, with a motor that pulls toward this turn at a share of its strength.
JointRules rules_of(const Limb& limb, const Quat& turn, Tuning power);

}  // namespace crumple::sim
