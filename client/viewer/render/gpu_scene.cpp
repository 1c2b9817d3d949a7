#include "client/viewer/render/gpu_scene.h"

#include <algorithm>
#include <cstdio>

#include "client/viewer/render/draw_list.h"
#include "client/viewer/render/image_decoding.h"
#include "client/viewer/render/images.h"
#include "client/viewer/render/placement.h"
#include "crumple/effects.h"
#include "crumple/view_types.h"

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

/// Debris is not blended, so it goes once it has half faded.
constexpr float kCutoff = 0.5F;

GLint gl_wrap(RenderMaterial::Wrap wrap) {
    using Wrap = RenderMaterial::Wrap;
    return wrap == Wrap::kClamp ? GL_CLAMP_TO_EDGE : wrap == Wrap::kMirror ? GL_MIRRORED_REPEAT : GL_REPEAT;
}

/// `texture` is the material's image, if it has one that could be read.
Shading shading_of(const RenderMaterial& material, const Texture* texture) {
    const auto [red, green, blue, opacity] = material.colour;
    Shading shading{.colour = {red, green, blue, material.transparent || material.alpha_cutoff > 0 ? opacity : 1},
                    .roughness = material.roughness,
                    .cutoff = material.alpha_cutoff,
                    .blended = material.transparent,
                    .double_sided = material.double_sided,
                    .texture = texture,
                    .wrap = {gl_wrap(material.wrap_u), gl_wrap(material.wrap_v)}};
    if (texture != nullptr) return shading;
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

/// The effects draw these in its place.
bool is_cracked(const Drawable& drawable, std::span<const CrackedPane> panes) {
    return drawable.kind == Drawable::Kind::kGroup && std::ranges::any_of(panes, [&](const CrackedPane& pane) {
               return pane.body == drawable.body && pane.group == drawable.index;
           });
}

glm::vec4 ball_around(std::span<const EffectVertex> vertices) {
    glm::vec3 low = to_glm(vertices.front().position);
    glm::vec3 high = low;
    for (const EffectVertex& vertex : vertices) {
        low = min(low, to_glm(vertex.position));
        high = max(high, to_glm(vertex.position));
    }
    return {(low + high) / 2.0F, distance(low, high) / 2};
}

}  // namespace

void GpuScene::list_surfaces(const View& view, const EffectsFrame& effects, const Lens& lens, DrawList& list) {
    std::erase_if(meshes_, [&](const auto& entry) { return view.find_mesh(entry.first) == nullptr; });
    std::erase_if(textures_, [&](const auto& entry) { return view.find_image(entry.first) == nullptr; });
    for (const Drawable& drawable : view.drawables()) {
        const RenderMesh* mesh = view.find_mesh(drawable.mesh);
        const RenderMaterial* material = view.find_material(drawable.material);
        if (mesh == nullptr || material == nullptr || is_cracked(drawable, effects.cracked_panes)) continue;
        Shading shading = shading_of(*material, texture(view, material->image));
        shading.colour *= glm::vec4(to_glm(drawable.tint), 1);
        list.surfaces.push_back(surface_of(drawable, *mesh, shading, lens));
    }
    list_effects(effects, lens, list);
    list.seconds = view.tick() / std::max(view.tick_rate(), 1);
}

Surface GpuScene::surface_of(const Drawable& drawable, const RenderMesh& mesh, const Shading& shading,
                             const Lens& lens) {
    const glm::mat4 transform = transform_of(drawable, lens.eye);
    return {{&uploaded(mesh), 0, static_cast<std::uint32_t>(mesh.indices.size())},
            shading,
            transform,
            ball_of(mesh, transform),
            drawable.body};
}

void GpuScene::list_effects(const EffectsFrame& effects, const Lens& lens, DrawList& list) {
    effects_.fill(effects.vertices, effects.indices, GL_STREAM_DRAW);
    for (const EffectMesh& mesh : effects.meshes) {
        if (mesh.vertex_count == 0) continue;
        const glm::vec3 origin = lens.relative(mesh.origin);
        list.surfaces.push_back(
            {{&effects_, mesh.first_index, mesh.index_count, mesh.first_vertex},
             shading_of(mesh.material),
             placed(origin),
             ball_around(effects.vertices.subspan(mesh.first_vertex, mesh.vertex_count)) + glm::vec4(origin, 0)});
    }
    for (const DustPuff& puff : effects.dust) {
        // Its billows follow its place, so that they differ from its neighbours' and roll as it drifts.
        const auto [x, y, z] = puff.position;
        const glm::vec2 pattern(mod(glm::dvec2(x + z, y + x - z), 32.0));
        list.puffs.push_back({lens.relative(puff.position), puff.radius, from_srgb(puff.colour), pattern});
    }
}

const GpuMesh& GpuScene::uploaded(const RenderMesh& mesh) {
    Uploaded& copy = meshes_[mesh.id];
    if (std::exchange(copy.revision, mesh.revision) != mesh.revision) {
        copy.mesh.fill(mesh.vertices, mesh.indices, GL_STATIC_DRAW);
        if (!mesh.damage.empty()) copy.mesh.fill_damage(mesh.damage);
    }
    return copy.mesh;
}

const Texture* GpuScene::texture(const View& view, std::uint32_t image) {
    const RenderImage* file = view.find_image(image);
    if (file == nullptr) return nullptr;
    const auto [entry, is_new] = textures_.try_emplace(image);
    if (is_new) {
        ImageLimits limits;
        GLint largest = 0;
        glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
        limits.side = std::min(limits.side, largest);
        for (const auto& [id, other] : textures_) limits.bytes -= other.bytes;
        if (const std::optional<DecodedImage> decoded = decode_image(file->bytes, limits)) {
            entry->second.texture = make_texture(decoded->width, decoded->height, decoded->pixels.data());
            entry->second.bytes = decoded->pixels.size();
        } else {
            std::fputs("warning: a texture is left out: it is damaged, too large, or not PNG, JPEG or WebP\n", stderr);
        }
    }
    return entry->second.texture ? &*entry->second.texture : nullptr;
}

}  // namespace crumple::viewer
