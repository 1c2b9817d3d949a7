#pragma once

#include <optional>

#include "sim/characters/character_state.h"
#include "sim/vehicles/vehicle_state.h"

namespace crumple::sim {

class World;

/// What another world needs, beyond a body's record and motion, to go on steering it as this one would.
/// It names no body. It is sent many times a second, with its numbers rounded, so what a step works out afresh is left
/// at zero. It is empty for a body that nothing steers.
struct ActorState {
    std::optional<VehicleState> vehicle;
    std::optional<CharacterState> character;

    CRUMPLE_FIELDS(ActorState, vehicle, character)
};

ActorState actor_state_of(const World& world, BodyId body);

}  // namespace crumple::sim
