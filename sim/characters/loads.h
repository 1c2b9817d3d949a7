// A body in a character's arms. It is a ghost meanwhile, so that it can neither wedge its carrier nor wreck a car.
#pragma once

#include "sim/characters/character.h"
#include "sim/core/world_core.h"

namespace crumple::sim {

/// Why this character cannot pick the body up, or null if it can.
const char* why_not_carried(const WorldCore& core, const Character& character, BodyId id);

/// The nearest body within reach that it can pick up, with no wall between. BodyId::kNone if there is none.
BodyId load_in_reach(const WorldCore& core, const Character& character);

void take_load(WorldCore& core, Character& character, BodyId body);

/// Brings its load, if it has one, to where its arms are now.
void hold_load(WorldCore& core, Character& character);

/// Puts its load, if it has one, where there is room, and gives it this speed along the aim.
void release_load(WorldCore& core, Character& character, Speed speed = {});

/// What its type gives for its present load.
Speed throwing_speed(const WorldCore& core, const Character& character);

}  // namespace crumple::sim
