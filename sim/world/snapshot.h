#pragma once

#include <cstdint>
#include <vector>

#include "sim/dents/dent_state.h"
#include "sim/dynamics/dynamics_state.h"
#include "sim/math/random.h"
#include "sim/vehicles/vehicle_state.h"
#include "sim/world/assets.h"
#include "sim/world/breakable_state.h"
#include "sim/world/settings.h"
#include "sim/world/structure.h"

namespace crumple::sim {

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
    std::vector<OpenHinge> hinges;
    BreakablesState breakables;
    std::vector<ActiveShove> shoves;
    JointsState joints;
    std::vector<CharacterState> characters;

    CRUMPLE_FIELDS(Snapshot, tick, settings, assets, structure, next_entity, random, dynamics, vehicles, dents,
                   loose_parts, hinges, breakables, shoves, joints, characters)
};

}  // namespace crumple::sim
