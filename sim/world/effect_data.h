// What clients' cloth, rope and glass add to assets and entities. The world only passes these on.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/math/fields.h"

namespace crumple::sim {

struct EffectsAsset {
    /// An EffectSet, as a FlatBuffer of its own.
    std::vector<std::uint8_t> encoded;

    CRUMPLE_FIELDS(EffectsAsset, encoded)
};

/// An entity with no body, which is there for its effects alone.
struct EffectDef {
    enum class Kind : std::uint8_t { kCloth, kRope };

    Kind kind = Kind::kCloth;

    CRUMPLE_FIELDS(EffectDef, kind)
};
constexpr EffectDef::Kind last_value(EffectDef::Kind) { return EffectDef::Kind::kRope; }

}  // namespace crumple::sim
