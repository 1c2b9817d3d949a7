#pragma once

#include "sim/core/character_data.h"
#include "sim/dynamics/body_def.h"
#include "sim/joints/joint.h"
#include "sim/math/reflection.h"

namespace crumple::sim {

struct CharacterState {
    BodyId body = BodyId::kNone;
    WorldPoint feet;
    /// About Y, from -pi to pi. At 0 it faces +Z.
    Angle heading;
    Intent intent;
    Posture posture = Posture::kStand;
    Footing footing = Footing::kAirborne;
    /// The velocity that its legs or its fall give it, before anything gets in its way.
    Velocity own_velocity;
    /// That of the ground under it, which it keeps in the air.
    Velocity carried_velocity;
    /// How it really moved in the last tick.
    Velocity velocity;
    /// What it stands on or last stood on, and where that was after the last tick.
    BodyId ground = BodyId::kNone;
    Pose ground_pose;
    /// The level that steps are measured from, above the feet.
    Length floor;
    /// The chassis that it sits in.
    BodyId vehicle = BodyId::kNone;
    /// Of its ragdoll, while it is down: a body for each part, and a joint for each but the first.
    std::vector<BodyId> limbs;
    std::vector<JointId> joints;
    /// A player's buttons, which act when they are pressed.
    bool holds_jump = false;
    bool holds_use = false;

    /// Leaves whatever it stood on.
    void launch(const Velocity& start) {
        own_velocity = start;
        carried_velocity = {};
        footing = Footing::kAirborne;
        ground = BodyId::kNone;
    }

    bool is_down() const { return !limbs.empty(); }
    bool is_on_foot() const { return !is_down() && vehicle == BodyId::kNone; }

    CRUMPLE_FIELDS(CharacterState, body, feet, heading, intent, posture, footing, own_velocity, carried_velocity,
                   velocity, ground, ground_pose, floor, vehicle, limbs, joints, holds_jump, holds_use)
};

/// Throws InputError for numbers that the arithmetic is not built for.
void validate(const CharacterState& state);

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::CharacterState);
