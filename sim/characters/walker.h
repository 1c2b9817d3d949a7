#pragma once

#include <optional>
#include <span>

#include "sim/characters/character_state.h"
#include "sim/characters/mover.h"
#include "sim/characters/tethers.h"

namespace crumple::sim {

struct Landing {
    BodyId ground = BodyId::kNone;
    /// In the world, just before.
    Velocity velocity;
    /// Against the ground: how fast it came down, and how fast the ground that it came from was going.
    Speed drop;
    Speed skid;
};

/// What befell a walker in a tick.
struct WalkReport {
    std::optional<Landing> landing;
    /// A kinematic body that presses into it while it cannot give way, and how fast.
    BodyId crusher = BodyId::kNone;
    Speed crushing_speed;
};

/// Moves characters through a tick, once the other bodies have moved. It changes no character's body.
class Walker {
public:
    Walker(Dynamics& dynamics, Acceleration gravity) : dynamics_(dynamics), gravity_(gravity) {}

    void set_gravity(Acceleration gravity) { gravity_ = gravity; }

    /// Takes the character along with what it stands on. Call it for all before walk() for any, so that those who ride
    /// together do not stand in each other's way.
    void carry(CharacterState& state, const CharacterBuild& type);
    /// Follows the character's intent, and pushes and loads the bodies that it meets.
    WalkReport walk(CharacterState& state, const CharacterBuild& type, const Neighbourhood::Locate& locate,
                    std::span<Tether> tethers);

private:
    void gather(const CharacterState& state, const CharacterBuild& type, const Aabb& path,
                const Neighbourhood::Locate& locate);
    /// Moves it as far out of what it overlaps as it gets in a tick.
    Offset recover(const CharacterState& state, const CharacterBuild& type, Mover& mover, const Aabb& path,
                   const Neighbourhood::Locate& locate, WalkReport& report);
    Offset leave_overlaps(Mover& mover);
    void find_crusher(const Offset& feet, WalkReport& report);
    void begin_mantle(CharacterState& state, const CharacterBuild& type) const;
    void mantle(CharacterState& state, const CharacterBuild& type, const Neighbourhood::Locate& locate);
    /// The part of a level move that the tethers allow. They may lift it off its feet.
    Offset within_tethers(CharacterState& state, std::span<Tether> tethers, Offset move) const;
    Offset swing(CharacterState& state, std::span<Tether> tethers, Mover& mover, Offset feet) const;
    Foothold advance(CharacterState& state, std::span<Tether> tethers, Mover& mover, const Offset& feet,
                     Offset move) const;
    std::optional<Landing> take_footing(CharacterState& state, const CharacterBuild& type, const Foothold& place,
                                        Footing before);
    /// Gives the ground the opposite of what the character has gained against it.
    void push_off(const CharacterState& state, const CharacterBuild& type, const Velocity& gain);
    void change_posture(CharacterState& state, const CharacterBuild& type, Mover& mover, const Offset& feet);
    void turn(CharacterState& state) const;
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
