// What clients' cloth, rope and glass add to assets and entities. The world only passes these on.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/math/fields.h"
#include "sim/math/vec3.h"

namespace crumple::sim {

struct EffectsAsset {
    /// An EffectSet, as a FlatBuffer of its own.
    std::vector<std::uint8_t> encoded;

    CRUMPLE_FIELDS(EffectsAsset, encoded)
    CRUMPLE_UNHASHED(encoded)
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
    CRUMPLE_UNHASHED(width, height, columns, rows, wind, colour)
};

/// An entity with no body, which is there for its effects alone.
struct EffectDef {
    enum class Kind : std::uint8_t { kCloth, kRope };

    Kind kind = Kind::kCloth;

    CRUMPLE_FIELDS(EffectDef, kind)
    CRUMPLE_UNHASHED(kind)
};
constexpr EffectDef::Kind last_value(EffectDef::Kind) { return EffectDef::Kind::kRope; }

}  // namespace crumple::sim
