#pragma once

#include <utility>

#include "sim/characters/character_build.h"
#include "sim/characters/character_state.h"

namespace crumple::sim {

struct Character {
    Character(const CharacterDef& definition, CharacterState start)
        : def(definition), build(definition.type), state(std::move(start)) {
        follow_tuning();
    }

    /// After a change of `state.tuning`.
    void follow_tuning() {
        build.run_speed = state.tuning.run_speed.value_or(def.type.run_speed);
        build.sprint_speed = state.tuning.sprint_speed.value_or(def.type.sprint_speed);
        build.jump_height = state.tuning.jump_height.value_or(def.type.jump_height);
    }

    /// Its aim, or else straight ahead.
    Aim gaze() const { return state.intent.aim.value_or(Aim{state.heading}); }

    CharacterDef def;
    CharacterBuild build;
    CharacterState state;
    /// Where its feet were as the tick began.
    WorldPoint origin;
};

}  // namespace crumple::sim
