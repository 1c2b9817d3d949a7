#pragma once

#include <optional>
#include <vector>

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
    bool holds_grab = false;
    bool holds_toss = false;
    bool holds_next_place = false;
    /// Its player's controls, which go on counting after it has got up, got out or been tuned. A Walk ends them.
    std::optional<PlayCharacter> played;
    /// All that TuneCharacter has set. It has no target.
    TuneCharacter tuning;
    /// In `vehicle`.
    PlaceIndex place = 0;
    /// The body in its arms.
    BodyId load = BodyId::kNone;
    /// While it mantles: the way that is left, first up and then level.
    std::optional<Offset> ledge;
    /// How much of `own_velocity` it really had in the last tick.
    Velocity stride;

    /// Leaves whatever it stood on.
    void launch(const Velocity& start) {
        own_velocity = stride = start;
        ledge.reset();
        carried_velocity = {};
        footing = Footing::kAirborne;
        ground = BodyId::kNone;
    }

    bool is_down() const { return !limbs.empty(); }
    bool is_on_foot() const { return !is_down() && vehicle == BodyId::kNone; }

    CRUMPLE_FIELDS(CharacterState, body, feet, heading, intent, posture, footing, own_velocity, carried_velocity,
                   velocity, ground, ground_pose, floor, vehicle, limbs, joints, holds_jump, holds_use, holds_grab,
                   holds_toss, holds_next_place, played, tuning, place, load, ledge, stride)
};

/// Throws InputError for numbers that the arithmetic is not built for.
void validate(const CharacterState& state);
void validate(const TuneCharacter& tuning);

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::CharacterState);
