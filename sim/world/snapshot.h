#pragma once

#include <vector>

#include "sim/world/assets.h"
#include "sim/world/settings.h"
#include "sim/world/structure.h"

namespace crumple::sim {

/// A whole world between two steps.
struct Snapshot {
    Tick tick = 0;
    WorldSettings settings;
    std::vector<Asset> assets;
    StructureDelta structure;

    CRUMPLE_FIELDS(Snapshot, tick, settings, assets, structure)
};

}  // namespace crumple::sim
