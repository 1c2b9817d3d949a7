#include "client/puppets/costume.h"

#include "client/drawing/solids.h"
#include "client/view/floats.h"
#include "sim/characters/ragdoll_build.h"
#include "sim/collision/convex.h"

namespace crumple::client::drawing {
namespace {

std::optional<std::size_t> only_bone(const protocol::RigSkin& skin) {
    for (std::size_t index = 0; index < skin.bones.size(); ++index) {
        if (skin.weights[index] > 0 && skin.bones[index] != skin.bones.front()) return std::nullopt;
    }
    return skin.slack.empty() ? std::optional<std::size_t>(skin.bones.front()) : std::nullopt;
}

std::uint32_t material_of_limb(std::string_view limb, Store& store) {
    const auto is_any = [&](std::initializer_list<std::string_view> ends) {
        return std::ranges::any_of(ends, [&](std::string_view end) { return limb.ends_with(end); });
    };
    if (is_any({"head", "neck", "hand"})) return store.stock_material("sand");
    if (is_any({"pelvis", "thigh", "shin", "foot", "toes"})) return store.stock_material("lining");
    return store.stock_material("default", {.painted = true});
}

}  // namespace

Costume::Costume(const sim::RagdollType& ragdoll, float height, const protocol::Rig& rig, Patches look, Store& store)
    : skeleton(rig, sim::RagdollBuild(ragdoll, sim::Detail::kHigh).type(), height) {
    for (Patch& patch : look) {
        if (!patch.skin) continue;
        garments.push_back({store.add_mesh(std::move(patch.geometry), patch.material, patch.node),
                            only_bone(*patch.skin), std::move(*patch.skin)});
    }
    if (std::ranges::none_of(garments, [](const Garment& garment) { return garment.skin.slack.empty(); }))
        add_limbs(store);
}

void Costume::add_limbs(Store& store) {
    const auto add = [&](std::size_t bone, const Polygons& polygons) {
        for (Patch& patch : patches_of(polygons, skeleton.bones[bone].name))
            garments.push_back({store.add_mesh(std::move(patch.geometry), patch.material, patch.node), bone});
    };
    for (std::size_t bone = 0; bone < skeleton.bones.size(); ++bone) {
        if (!skeleton.bones[bone].limb) continue;
        const sim::Limb& limb = skeleton.ragdoll.limbs[*skeleton.bones[bone].limb];
        const sim::SharedConvex convex =
            sim::make_convex(limb.shape.convex, {basis_of(limb.shape.rotation), limb.shape.position});
        add(bone, polygons_of(convex->view(), material_of_limb(limb.name, store)));
        if (limb.name != "head") continue;
        // A visor shows which way it faces.
        const Extent head = extent_of(convex->bounds());
        const float size = head.size()[0];
        add(bone, polygons_of(Extent{head.centre() + Float3{-0.33F, 0, 0.15F} * size,
                                     head.centre() + Float3{0.33F, 0.2F, 0.52F} * size},
                              store.stock_material("trim")));
    }
}

void skin_vertices(const Costume::Garment& garment, std::span<const Move> moves, std::span<RenderVertex> vertices) {
    const std::vector<RenderVertex>& rest = garment.mesh->geometry.vertices;
    for (std::size_t index = 0; index < rest.size(); ++index) {
        Float3 position{};
        Float3 normal{};
        float total = 0;
        for (std::size_t pull = 4 * index; pull < 4 * index + 4; ++pull) {
            const auto weight = static_cast<float>(garment.skin.weights[pull]);
            if (weight == 0) continue;
            const Move& move = moves[garment.skin.bones[pull]];
            position = position + move.apply(rest[index].position) * weight;
            normal = normal + rotated(move.turn, rest[index].normal) * weight;
            total += weight;
        }
        vertices[index].position = total > 0 ? position * (1 / total) : rest[index].position;
        vertices[index].normal = unit_or(normal, rest[index].normal);
    }
}

}  // namespace crumple::client::drawing
