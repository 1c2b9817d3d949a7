// Ropes, rods and springs on a walker. To the solver its capsule is immovable, and would stop a truck or drag a ship.
// So the capsule is made to follow the far end along the tether, the walker is kept within reach of that end, and the
// end is pulled with what legs can really give.
#pragma once

#include <span>
#include <vector>

#include "sim/characters/character.h"
#include "sim/dynamics/dynamics.h"
#include "sim/joints/joint_set.h"

namespace crumple::sim {

struct Tether {
    JointId joint{};
    /// The far end, with its body if that is dynamic.
    WorldPoint anchor;
    Velocity anchor_velocity;
    BodyId body = BodyId::kNone;
    /// The walker's part of any change in their distance while it is in the air: 1 against what cannot move.
    Ratio share = Ratio::one();
    /// The near end, from the feet.
    Offset hook;
    Length reach;
    /// It holds the walker off as well.
    bool is_rigid = false;
    /// Set by the walker: how much of its speed away from the anchor it lost to this.
    Speed checked;

    Offset span(const WorldPoint& feet) const { return offset_between(anchor, feet) + hook; }
};

/// Those on a character that is on foot.
std::vector<Tether> tethers_of(const Dynamics& dynamics, const JointSet& joints, const Character& character);

/// How fast a tether hauls, and what does.
struct Haul {
    Speed speed;
    BodyId by = BodyId::kNone;
};

/// Before the solver: keeps the capsule from pulling on what it is tied to. Returns the fastest haul.
Haul yield_to_tethers(Dynamics& dynamics, const JointSet& joints, const Character& character);

/// Before its move: what springs do to it in the air.
void spring_walker(const Dynamics& dynamics, const JointSet& joints, std::span<const Tether> tethers,
                   Character& character);

/// After its move: pulls the far ends, and breaks what cannot hold it.
void pull_on_tethers(Dynamics& dynamics, JointSet& joints, std::span<const Tether> tethers, const Character& character);

}  // namespace crumple::sim
