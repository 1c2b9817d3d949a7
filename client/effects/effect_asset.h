// From baked integers to what the solvers take.
#pragma once

#include <memory>
#include <vector>

#include "client/effects/debris/pane.h"
#include "client/effects/soft_bodies/cloth_model.h"
#include "client/effects/soft_bodies/strand.h"
#include "client/math/from_fixed.h"
#include "protocol/effects/effect_set.h"

namespace crumple::client {

inline Colour opaque(const std::array<std::uint8_t, 3>& rgb) { return {rgb[0], rgb[1], rgb[2], 255}; }

ClothSettings cloth_settings_of(const protocol::FabricDef& fabric);
/// Throws InputError for a value that is outside its range.
RopeType rope_type_of(const protocol::RopeTypeDef& def);

/// An effects asset, decoded and checked, which every entity that has it shares.
struct EffectAsset {
    EffectAsset() = default;
    /// Throws InputError.
    explicit EffectAsset(protocol::EffectSet given);

    /// The scene's choice for the pane so named, or else `otherwise`.
    GlassType glass_for(std::string_view pane, const protocol::GlassDef& otherwise) const;
    ClothWeather weather(glm::vec3 gravity) const { return {to_array(gravity), floats(set.wind), float_of(set.gusts)}; }

    protocol::EffectSet set;
    /// One for each of its cloths.
    std::vector<std::shared_ptr<const ClothModel>> cloths;
};

}  // namespace crumple::client
