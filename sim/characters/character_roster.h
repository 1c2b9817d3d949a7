#pragma once

#include <map>

#include "sim/characters/character_build.h"
#include "sim/characters/character_ragdolls.h"

namespace crumple::sim {

struct Character {
    Character(const CharacterDef& definition, CharacterState start)
        : def(definition), build(definition.type), state(std::move(start)) {}

    CharacterDef def;
    CharacterBuild build;
    CharacterState state;
    /// Where its feet were as the tick began.
    WorldPoint origin;
};

/// A world's characters, and their changes between walking, sitting in a vehicle and being down.
class CharacterRoster {
public:
    CharacterRoster(WorldCore& world, JointSet& joints) : core(world), ragdolls(world, joints) {}

    void add(EntityId entity, const CharacterDef& def, const Placement& start);
    /// Throws InputError for an impossible state.
    void restore(const CharacterState& state);
    Character* find(BodyId body);

    /// Whether a blow that changes its velocity by this much has turned it into a ragdoll.
    bool knock_down(Character& character, Speed blow, EntityId by = EntityId::kNone);
    /// Keeps a seated character with its vehicle.
    void ride(Character& character);
    /// Puts a seated or fallen character on its feet, where it is.
    void stand(Character& character);
    /// Brings the body and its record in line with the state, and reports what has changed.
    void publish(const Character& character, EntityId cause = EntityId::kNone);

    WorldCore& core;
    Ragdolls ragdolls;
    std::map<BodyId, Character> all;
};

/// About Y, of where this rotation takes +Z.
Angle heading_of(const Quat& rotation);

}  // namespace crumple::sim
