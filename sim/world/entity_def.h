#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "sim/dynamics/body_def.h"
#include "sim/fluids/water_def.h"
#include "sim/math/heap_optional.h"
#include "sim/math/heap_variant.h"
#include "sim/world/breakable_data.h"
#include "sim/world/character_data.h"
#include "sim/world/effect_data.h"
#include "sim/world/ids.h"
#include "sim/world/joint_data.h"
#include "sim/world/vehicle_data.h"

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

/// Cloth that clients simulate. It has no body, and the world only passes it on.
/// Its top corner is at the entity's position; its pinned edge hangs down -Y from there, and it reaches along +X.
struct FlagDef {
    Length width = 1.5_m;
    Length height = 1_m;
    /// Particles along each side.
    std::uint16_t columns = 16;
    std::uint16_t rows = 12;
    /// In the world's frame.
    Velocity wind = {5_mps, {}, {}};
    /// Red, green and blue.
    std::array<std::uint8_t, 3> colour = {200, 40, 40};

    CRUMPLE_FIELDS(FlagDef, width, height, columns, rows, wind, colour)
};

using EntityKind = HeapVariant<BodyDef, BreakableDef, VehicleDef, FlagDef, JointDef, WaterDef, CharacterDef, EffectDef>;

struct EntityDef {
    /// Unique in a world.
    std::string name;
    Placement placement;
    EntityKind kind;
    /// An EffectsAsset, which only clients read.
    std::optional<AssetId> effects;

    CRUMPLE_FIELDS(EntityDef, name, placement, kind, effects)
};

}  // namespace crumple::sim
