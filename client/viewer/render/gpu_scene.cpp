#include "client/viewer/render/gpu_scene.h"

#include <algorithm>
#include <cmath>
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
                    .is_broken_face = material.interior,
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
    meshes_.begin_frame(view);
    std::erase_if(textures_, [&](const auto& entry) { return view.find_image(entry.first) == nullptr; });
    shadings_.clear();
    pixels_per_radian_ = lens.pixels_per_radian();
    cracked_.clear();
    for (const CrackedPane& pane : effects.cracked_panes) cracked_.emplace_back(pane.body, pane.group);
    std::ranges::sort(cracked_);
    for (const Drawable& drawable : view.drawables()) {
        const bool is_piece = drawable.kind == Drawable::Kind::kGroup;
        // The effects draw these in its place.
        if (is_piece && std::ranges::binary_search(cracked_, std::pair(drawable.body, drawable.index))) continue;
        const RenderMesh* mesh = view.find_mesh(drawable.mesh);
        const Shading* plain = shading(view, drawable.material);
        if (mesh == nullptr || plain == nullptr || mesh->indices.empty()) continue;
        add_surface(drawable, *mesh, *plain, lens, list);
        Surface& surface = list.surfaces.back();
        surface.shading.colour *= glm::vec4(to_glm(drawable.tint), 1);
        // A far wall must not vanish because each of its bricks is too small to see.
        if (const Body* body = is_piece ? view.find_body(drawable.body) : nullptr; body != nullptr && body->pieces) {
            surface.extent *= std::sqrt(static_cast<float>(body->pieces->size()));
        }
    }
    list_effects(effects, lens, list);
    list.seconds = view.tick() / std::max(view.tick_rate(), 1);
}

void GpuScene::add_surface(const Drawable& drawable, const RenderMesh& mesh, const Shading& shading, const Lens& lens,
                           DrawList& list) {
    const glm::mat4 transform = transform_of(drawable, lens.eye);
    const glm::vec4 ball = ball_of(mesh, transform);
    // Shadows take the same level, or a surface would shade itself where the two differ.
    const float error = shading.blended ? 0 : list.tolerance * (length(glm::vec3(ball)) - ball.w) / pixels_per_radian_;
    // Each facet of a broken face has a shade of its own, which is only grain, and a gap at its rim shows more rubble.
    const Seams seams{shading.texture != nullptr, !shading.is_broken_face, !shading.is_broken_face};
    list.surfaces.push_back({.triangles = meshes_.triangles_of(mesh, error, seams),
                             .shading = shading,
                             .transform = transform,
                             .bounds = ball,
                             .body = drawable.body,
                             .full_triangles = static_cast<std::uint32_t>(mesh.indices.size() / 3)});
}

void GpuScene::list_effects(const EffectsFrame& effects, const Lens& lens, DrawList& list) {
    while (effect_slots_.size() < effects.meshes.size()) effect_slots_.push_back(meshes_.take_slot());
    effect_extras_.resize(effects.vertices.size());
    for (std::size_t i = 0; i < effects.meshes.size(); ++i) {
        const EffectMesh& mesh = effects.meshes[i];
        if (mesh.vertex_count == 0) continue;
        std::fill_n(effect_extras_.begin() + mesh.first_vertex, mesh.vertex_count,
                    VertexExtra{.slot = static_cast<float>(effect_slots_[i])});
        const glm::vec3 origin = lens.relative(mesh.origin);
        list.surfaces.push_back(
            {{&effects_, effect_slots_[i], mesh.first_index, mesh.index_count, mesh.first_vertex},
             shading_of(mesh.material),
             placed(origin),
             ball_around(effects.vertices.subspan(mesh.first_vertex, mesh.vertex_count)) + glm::vec4(origin, 0)});
    }
    effects_.fill(effects.vertices, effect_extras_, effects.indices);
    for (const DustPuff& puff : effects.dust) {
        // Its billows follow its place, so that they differ from its neighbours' and roll as it drifts.
        const auto [x, y, z] = puff.position;
        const glm::vec2 pattern(mod(glm::dvec2(x + z, y + x - z), 32.0));
        list.puffs.push_back({lens.relative(puff.position), puff.radius, from_srgb(puff.colour), pattern});
    }
}

const Shading* GpuScene::shading(const View& view, std::uint32_t material) {
    if (const auto known = shadings_.find(material); known != shadings_.end()) return &known->second;
    const RenderMaterial* found = view.find_material(material);
    if (found == nullptr) return nullptr;
    return &shadings_.emplace(material, shading_of(*found, texture(view, found->image))).first->second;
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
