#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/core/breakable_data.h"
#include "sim/core/character_data.h"
#include "sim/core/dent_data.h"
#include "sim/core/effect_data.h"
#include "sim/core/ids.h"
#include "sim/core/joint_data.h"
#include "sim/core/vehicle_data.h"
#include "sim/core/water_data.h"
#include "sim/dynamics/body_def.h"
#include "sim/math/heap_optional.h"
#include "sim/math/heap_variant.h"

namespace crumple::sim {

/// A plain rigid body.
struct BodyDef {
    /// A ShapeDef.
    AssetId shape{};
    BodyTraits traits;
    /// Spread evenly through the shape. Only a dynamic body has one.
    Mass mass;
    HeapOptional<DentProfile> dents;

    CRUMPLE_FIELDS(BodyDef, shape, traits, mass, dents)
};

using EntityKind = HeapVariant<BodyDef, BreakableDef, VehicleDef, FlagDef, JointDef, WaterDef, CharacterDef, EffectDef>;

struct EntityDef {
    /// Unique in a world.
    std::string name;
    Placement placement;
    EntityKind kind;
    /// An EffectsAsset, which only clients read.
    std::optional<AssetId> effects;
    /// For a game, which finds entities by them. The world never reads them.
    std::vector<std::string> tags;

    CRUMPLE_FIELDS(EntityDef, name, placement, kind, effects, tags)
    CRUMPLE_UNHASHED(effects, tags)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_BOXED(crumple::sim::BodyDef);
CRUMPLE_DECLARE_BOXED(crumple::sim::BreakableDef);
CRUMPLE_DECLARE_BOXED(crumple::sim::VehicleDef);
CRUMPLE_DECLARE_BOXED(crumple::sim::FlagDef);
CRUMPLE_DECLARE_BOXED(crumple::sim::JointDef);
CRUMPLE_DECLARE_BOXED(crumple::sim::WaterDef);
CRUMPLE_DECLARE_BOXED(crumple::sim::CharacterDef);
CRUMPLE_DECLARE_BOXED(crumple::sim::EffectDef);
CRUMPLE_DECLARE_TYPE(crumple::sim::EntityDef);
