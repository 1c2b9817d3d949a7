#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/breakables/breakable_state.h"
#include "sim/characters/character_state.h"
#include "sim/core/assets.h"
#include "sim/core/settings.h"
#include "sim/core/structure.h"
#include "sim/dents/dent_state.h"
#include "sim/dynamics/dynamics_state.h"
#include "sim/joints/joint.h"
#include "sim/math/random.h"
#include "sim/vehicles/vehicle_state.h"

namespace crumple::sim {

/// The force of a Shove that has ticks to go.
struct ActiveShove {
    BodyId body = BodyId::kNone;
    /// In each tick.
    Vec3<Impulse> impulse;
    /// In the body's frame.
    std::optional<Offset> point;
    std::uint32_t ticks = 0;

    CRUMPLE_FIELDS(ActiveShove, body, impulse, point, ticks)
};

/// A whole world between two steps.
struct Snapshot {
    Tick tick = 0;
    WorldSettings settings;
    std::vector<Asset> assets;
    StructureDelta structure;
    std::uint32_t next_entity = 0;
    Random random;
    DynamicsState dynamics;
    std::vector<VehicleState> vehicles;
    /// Of the bodies that have any.
    std::vector<DentState> dents;
    std::vector<LoosePart> loose_parts;
    /// Only in what earlier revisions stored.
    std::vector<OpenHinge> hinges;
    BreakablesState breakables;
    std::vector<ActiveShove> shoves;
    JointsState joints;
    std::vector<CharacterState> characters;

    CRUMPLE_FIELDS(Snapshot, tick, settings, assets, structure, next_entity, random, dynamics, vehicles, dents,
                   loose_parts, hinges, breakables, shoves, joints, characters)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::Snapshot);
