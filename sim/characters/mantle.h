#pragma once

#include <optional>

#include "sim/characters/character_build.h"
#include "sim/characters/character_state.h"
#include "sim/dynamics/dynamics.h"

namespace crumple::sim {

struct Ledge {
    BodyId body = BodyId::kNone;
    /// From the feet to where they would stand.
    Offset way;
    /// The tallest that fits, and no taller than its present one.
    Posture posture = Posture::kStand;
};

/// A top that it could stand on, too high for a step and within its mantle height, with a clear way straight up and
/// then level. It looks where the character walks, or else where it faces.
std::optional<Ledge> find_ledge(const Dynamics& dynamics, const CharacterState& state, const CharacterBuild& type);

}  // namespace crumple::sim
