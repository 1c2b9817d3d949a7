#pragma once

#include <variant>

#include "sim/characters/ragdoll_type.h"
#include "sim/collision/shape_def.h"
#include "sim/world/breakable_data.h"
#include "sim/world/effect_data.h"
#include "sim/world/vehicle_data.h"

namespace crumple::sim {

/// Immutable data that any number of entities share.
struct Asset {
    std::variant<ShapeDef, BreakableType, VehicleType, RagdollType, EffectsAsset> content;

    CRUMPLE_FIELDS(Asset, content)
};

}  // namespace crumple::sim
