#pragma once

#include <cstdint>

#include "sim/math/fields.h"
#include "sim/math/trigonometry.h"
#include "sim/math/vec3.h"

namespace crumple::sim {

enum class Posture : std::uint8_t { kStand, kCrouch, kProne };
constexpr Posture last_value(Posture) { return Posture::kProne; }

/// An upright capsule whose lowest point is at the origin.
struct Figure {
    Length radius;
    Length height;
};

struct CharacterType {
    Length height = 1.8_m;
    Length crouch_height = 1.2_m;
    Length prone_height = 0.6_m;
    Length radius = 0.3_m;
    /// The gap that it keeps between its body and everything else.
    Length skin_width = 0.01_m;
    Length step_height = 0.35_m;
    Angle max_slope = kPi / 4;
    Mass mass = 80_kg;
    /// Toward a faster velocity than it has, and toward a slower one.
    Acceleration acceleration = 1'000_mps2;
    Acceleration braking = 1'000_mps2;
    Acceleration air_control = 8_mps2;
    Length jump_height = 1_m;
    Force push_strength = 1'000_newtons;
    /// What a player's full stick asks for when standing. Crouching gives half, and lying a fifth.
    Speed run_speed = 5_mps;
    /// A blow that changes its velocity by more than this knocks it down.
    Speed knockdown_speed = 6_mps;

    /// The space that it keeps clear, skin included.
    Figure figure(Posture posture) const;

    CRUMPLE_FIELDS(CharacterType, height, crouch_height, prone_height, radius, skin_width, step_height, max_slope, mass,
                   acceleration, braking, air_control, jump_height, push_strength, run_speed, knockdown_speed)
};

/// Throws SettingError.
void validate(const CharacterType& type);

}  // namespace crumple::sim
