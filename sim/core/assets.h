#pragma once

#include "sim/collision/shape_def.h"
#include "sim/core/breakable_data.h"
#include "sim/core/effect_data.h"
#include "sim/math/heap_variant.h"

namespace crumple::sim {

// Each feature defines its own, so that a change to one does not recompile the others.
struct BreakableType;
struct RagdollType;
struct VehicleType;

/// Immutable data that any number of entities share.
struct Asset {
    HeapVariant<ShapeDef, BreakableType, VehicleType, RagdollType, EffectsAsset> content;

    CRUMPLE_FIELDS(Asset, content)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_BOXED(crumple::sim::ShapeDef);
CRUMPLE_DECLARE_BOXED(crumple::sim::VehicleType);
CRUMPLE_DECLARE_BOXED(crumple::sim::RagdollType);
CRUMPLE_DECLARE_BOXED(crumple::sim::EffectsAsset);
CRUMPLE_DECLARE_TYPE(crumple::sim::Asset);
