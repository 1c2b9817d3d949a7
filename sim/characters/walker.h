#pragma once

#include "sim/characters/character_state.h"
#include "sim/characters/mover.h"

namespace crumple::sim {

/// Moves characters through a tick, once the other bodies have moved. It changes no character's body.
class Walker {
public:
    Walker(Dynamics& dynamics, Acceleration gravity) : dynamics_(dynamics), gravity_(gravity) {}

    void set_gravity(Acceleration gravity) { gravity_ = gravity; }

    /// Takes the character along with what it stands on. Call it for all before walk() for any, so that those who ride
    /// together do not stand in each other's way.
    void carry(CharacterState& state, const CharacterBuild& type);
    /// Follows the character's intent, and pushes and loads the bodies that it meets.
    void walk(CharacterState& state, const CharacterBuild& type, const Neighbourhood::Locate& locate);

private:
    void gather(const CharacterState& state, const CharacterBuild& type, const Aabb& path,
                const Neighbourhood::Locate& locate);
    Offset leave_overlaps(Mover& mover);
    void change_posture(CharacterState& state, const CharacterBuild& type, Mover& mover, const Offset& feet);
    void steer(CharacterState& state, const CharacterBuild& type) const;
    Foothold fly(CharacterState& state, Mover& mover, Offset feet) const;
    void press_on_bodies(const CharacterState& state, const CharacterBuild& type, const Mover& mover,
                         const WorldPoint& start);

    Dynamics& dynamics_;
    /// Along Y.
    Acceleration gravity_;
    Neighbourhood neighbourhood_;
};

/// Adds to a character's velocity, and takes it off its feet if that is more than legs can absorb.
void knock(CharacterState& state, const Velocity& change);

}  // namespace crumple::sim
