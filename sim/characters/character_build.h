#pragma once

#include <array>

#include "sim/collision/shape.h"
#include "sim/core/character_data.h"
#include "sim/math/assert.h"

namespace crumple::sim {

/// A type, and what follows from it.
struct CharacterBuild : CharacterType {
    /// Throws SettingError.
    explicit CharacterBuild(const CharacterType& type);

    /// The figure as a shape, and the body inside its skin.
    const Convex& space(Posture posture) const {
        CRUMPLE_ASSERT(posture <= last_value(posture));
        return *spaces_[static_cast<std::size_t>(posture)];
    }
    const SharedShape& solid(Posture posture) const {
        CRUMPLE_ASSERT(posture <= last_value(posture));
        return solids_[static_cast<std::size_t>(posture)];
    }

    /// Of the steepest walkable slope: the Y of its normal, and its rise for each metre.
    Ratio least_upness;
    Number steepest_rise;

private:
    std::array<SharedConvex, 3> spaces_;
    std::array<SharedShape, 3> solids_;
};

}  // namespace crumple::sim
