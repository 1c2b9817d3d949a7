#include "client/viewer/render/shading.h"

#include <algorithm>

namespace crumple::viewer {
namespace {

struct NamedShading {
    std::string_view name;
    Grain grain = Grain::kNone;
    float metalness = 0;
};

constexpr auto kNamedShadings = std::to_array<NamedShading>({
    {"default", Grain::kStone},
    {"concrete", Grain::kStone},
    {"stone", Grain::kStone},
    {"brick", Grain::kBrick},
    {"wood", Grain::kWood},
    {"asphalt", Grain::kAsphalt},
    {"tarmac", Grain::kAsphalt},
    {"gravel", Grain::kAsphalt},
    {"grass", Grain::kSoil},
    {"dirt", Grain::kSoil},
    {"mud", Grain::kSoil},
    {"sand", Grain::kSoil},
    {"snow", Grain::kSoil},
    {"water", Grain::kWater},
    {"paint", Grain::kNone, 0.3F},
    {"metal", Grain::kNone, 0.8F},
    {"steel", Grain::kNone, 0.8F},
});

/// Holes in a texture that is not blended, as in leaves and fences.
constexpr float kCutoff = 0.5F;

}  // namespace

Shading shading_of(const RenderMaterial& material, const Texture* texture) {
    const auto [red, green, blue, opacity] = material.colour;
    Shading shading{.colour = {red, green, blue, material.transparent ? opacity : 1},
                    .roughness = material.roughness,
                    .blended = material.transparent,
                    .double_sided = material.double_sided,
                    .texture = texture};
    if (texture != nullptr) {
        shading.cutoff = material.double_sided && !material.transparent ? kCutoff : 0;
        return shading;
    }
    if (const auto* named = std::ranges::find(kNamedShadings, material.name, &NamedShading::name);
        named != kNamedShadings.end()) {
        shading.grain = named->grain;
        shading.metalness = named->metalness;
    }
    if (material.interior && !material.transparent && shading.grain != Grain::kWood) shading.grain = Grain::kStone;
    return shading;
}

Shading shading_of(EffectMaterial material) {
    switch (material) {
        case EffectMaterial::kGlass:
        case EffectMaterial::kShard:
            return {.roughness = 0.06F, .blended = true};
        case EffectMaterial::kCrack:
            return {.roughness = 0.5F, .blended = true};
        case EffectMaterial::kDebris:
            return {.grain = Grain::kStone, .cutoff = kCutoff};
        default:
            return {.roughness = 0.9F};
    }
}

glm::vec4 from_srgb(const std::array<std::uint8_t, 4>& colour) {
    const glm::vec4 shares = glm::vec4(colour[0], colour[1], colour[2], colour[3]) / 255.0F;
    return {pow(glm::vec3(shares), glm::vec3(2.2F)), shares.a};
}

}  // namespace crumple::viewer
