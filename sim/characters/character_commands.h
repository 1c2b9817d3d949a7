#pragma once

#include "sim/characters/character_roster.h"

namespace crumple::sim {

/// Carries out a character's own command, or does to characters what another command asks. Throws InputError, with
/// nothing changed, to refuse one of their own.
void apply_to_characters(CharacterRoster& roster, const Command& command);

}  // namespace crumple::sim
