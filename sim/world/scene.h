#pragma once

#include <vector>

#include "sim/core/assets.h"
#include "sim/core/command.h"
#include "sim/core/entity_def.h"
#include "sim/core/settings.h"

namespace crumple::sim {

struct TimedCommand {
    /// It is applied in the step that leads from this tick to the next.
    Tick tick = 0;
    Command command;

    CRUMPLE_FIELDS(TimedCommand, tick, command)
};

/// A baked scene. A World starts from its settings, assets and entities; whoever steps it supplies the commands.
struct Scene {
    WorldSettings settings;
    std::vector<Asset> assets;
    /// The entity at index i gets EntityId i.
    std::vector<EntityDef> entities;
    /// The entities that players control.
    std::vector<EntityId> seats;
    /// In order of tick.
    std::vector<TimedCommand> commands;

    CRUMPLE_FIELDS(Scene, settings, assets, entities, seats, commands)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::Scene);
