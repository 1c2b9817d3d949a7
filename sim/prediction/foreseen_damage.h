#pragma once

#include <map>
#include <vector>

#include "sim/core/breakable_data.h"

namespace crumple::sim {

/// Some of a breakable's groups, which move as one in a PartialWorld.
struct LoosePiece {
    EntityId entity = EntityId::kNone;
    /// As the whole world names it. kNone if it has come off here.
    BodyId body = BodyId::kNone;
    std::vector<GroupIndex> groups;
    /// Its pose is that of the shapes' origin.
    Placement placement;
    /// Of that placement. Debris has the tick at which it left the simulation.
    Tick tick = 0;
    bool was_hit = false;
};

/// What has come apart in a PartialWorld.
struct ForeseenDamage {
    std::vector<LoosePiece> pieces;
    /// The open panes of what an actor has changed since the last rewind.
    std::map<std::pair<EntityId, GroupIndex>, PaneRecord> open_panes;
};

}  // namespace crumple::sim
