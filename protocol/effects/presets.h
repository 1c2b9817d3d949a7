// The built-in kinds of cloth, rope and glass. Clients use some of them where a scene has named none.
#pragma once

#include <array>
#include <string_view>

#include "protocol/effects/effect_set.h"

namespace crumple::protocol {

template <class Def>
struct EffectPreset {
    std::string_view name;
    Def def;
};

/// In each list, the first is the default.
inline std::array<EffectPreset<FabricDef>, 4> fabric_presets() {
    return {{{"flag", {}},
             {"silk", {.density = 0.05_number, .shear_compliance = 2_number, .bend_compliance = 100_number}},
             {"canvas",
              {.density = 0.4_number,
               .shear_compliance = 0.02_number,
               .bend_compliance = 0.5_number,
               .damping = 1_number,
               .skin_drag = 0.04_number}},
             {"leather",
              {.density = 1.5_number,
               .shear_compliance = 0.001_number,
               .bend_compliance = 0.005_number,
               .damping = 2_number,
               .skin_drag = 0.02_number,
               .friction = 0.8_number}}}};
}

inline std::array<EffectPreset<RopeTypeDef>, 3> rope_presets() {
    return {{{"hemp", {}},
             {"cord",
              {.radius = 0.005_number, .mass = 0.05_number, .bend_compliance = 50_number, .colour = {230, 230, 220}}},
             {"cable",
              {.radius = 0.025_number,
               .mass = 8_number,
               .bend_compliance = 0.0002_number,
               .damping = 1_number,
               .friction = 0.3_number,
               .segment = 0.4_number,
               .colour = {70, 74, 80}}}}};
}

inline GlassDef tempered_glass() {
    return {.pattern = GlassDef::Pattern::kBlocks, .shard_size = 0.07_m, .hold = 0.1_m};
}
inline GlassDef reinforced_glass() { return {.shard_size = 0.14_m, .reinforced = true, .opacity = 90}; }

inline std::array<EffectPreset<GlassDef>, 3> glass_presets() {
    return {{{"plate", {}}, {"tempered", tempered_glass()}, {"reinforced", reinforced_glass()}}};
}

}  // namespace crumple::protocol
