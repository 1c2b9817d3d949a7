#include "client/animation/skeletal_mesh.h"

#include <algorithm>
#include <map>
#include <utility>

#include "client/math/from_fixed.h"
#include "client/meshes/solids.h"
#include "crumple/error.h"
#include "sim/characters/ragdoll_build.h"
#include "sim/collision/convex.h"

namespace crumple::client {
namespace {

std::optional<std::size_t> only_bone(const protocol::RigSkin& skin) {
    for (std::size_t index = 0; index < skin.bones.size(); ++index) {
        if (skin.weights[index] > 0 && skin.bones[index] != skin.bones.front()) return std::nullopt;
    }
    return skin.slack.empty() ? std::optional<std::size_t>(skin.bones.front()) : std::nullopt;
}

std::uint32_t material_of_limb(std::string_view limb, MeshStore& store) {
    const auto is_any = [&](std::initializer_list<std::string_view> ends) {
        return std::ranges::any_of(ends, [&](std::string_view end) { return limb.ends_with(end); });
    };
    if (is_any({"head", "neck", "hand"})) return store.stock_material("sand");
    if (is_any({"pelvis", "thigh", "shin", "foot", "toes"})) return store.stock_material("lining");
    return store.stock_material("default", {.painted = true});
}

}  // namespace

SkeletalMesh::SkeletalMesh(const sim::RagdollType& ragdoll, sim::Length height, const protocol::Rig& rig,
                           MeshSections look, MeshStore& store)
    : skeleton(rig, sim::RagdollBuild(ragdoll, sim::Detail::kHigh).type(), height),
      weather{.wind = floats(rig.wind), .gusts = float_of(rig.gusts)} {
    for (MeshSection& section : look) {
        if (!section.skin) continue;
        sections.push_back({store.add_mesh(std::move(section.geometry), section.material, section.node),
                            only_bone(*section.skin), std::move(*section.skin)});
    }
    const bool has_skin =
        std::ranges::any_of(sections, [](const Section& section) { return section.skin.slack.empty(); });
    if (!has_skin) add_limbs(store);
    add_garments();
    for (GarmentModel& garment : garments) garment.pad_limbs(skeleton, has_skin ? 0.5F : 0.15F);
}

void SkeletalMesh::add_garments() {
    constexpr std::size_t kMostGarments = 32;
    std::map<std::size_t, std::vector<GarmentModel::Source>> pieces;
    for (std::size_t index = 0; index < sections.size(); ++index) {
        const Section& section = sections[index];
        if (section.skin.slack.empty()) continue;
        const std::size_t piece = section.skin.cloth ? section.skin.cloth->garment : index;
        pieces[piece].push_back({index, &section.mesh->geometry, &section.skin});
    }
    for (const auto& [piece, sources] : pieces) {
        try {
            if (garments.size() < kMostGarments) garments.emplace_back(sources);
        } catch (const InputError&) {
            // It is drawn as it is skinned.
            continue;
        }
    }
}

void SkeletalMesh::add_limbs(MeshStore& store) {
    const auto add = [&](std::size_t bone, const Polygons& polygons) {
        for (MeshSection& section : sections_of(polygons, skeleton.bones[bone].name))
            sections.push_back({store.add_mesh(std::move(section.geometry), section.material, section.node), bone});
    };
    for (std::size_t bone = 0; bone < skeleton.bones.size(); ++bone) {
        if (!skeleton.bones[bone].limb) continue;
        const sim::Limb& limb = skeleton.ragdoll.limbs[*skeleton.bones[bone].limb];
        const sim::SharedConvex convex =
            sim::make_convex(limb.shape.convex, {basis_of(limb.shape.rotation), limb.shape.position});
        add(bone, polygons_of(convex->view(), material_of_limb(limb.name, store)));
        if (limb.name != "head") continue;
        // A visor shows which way it faces.
        const Box head = box_of(convex->bounds());
        const float size = head.size()[0];
        add(bone, polygons_of(Box{head.centre() + glm::vec3{-0.33F, 0, 0.15F} * size,
                                  head.centre() + glm::vec3{0.33F, 0.2F, 0.52F} * size},
                              store.stock_material("trim")));
    }
}

void skin_vertices(const SkeletalMesh::Section& section, std::span<const BoneTransform> transforms,
                   std::span<RenderVertex> vertices) {
    const std::vector<RenderVertex>& rest = section.mesh->geometry.vertices;
    for (std::size_t index = 0; index < rest.size(); ++index) {
        const glm::vec3 rest_position = to_glm(rest[index].position);
        const glm::vec3 rest_normal = to_glm(rest[index].normal);
        glm::vec3 position{};
        glm::vec3 normal{};
        float total = 0;
        for (std::size_t pull = 4 * index; pull < 4 * index + 4; ++pull) {
            const auto weight = static_cast<float>(section.skin.weights[pull]);
            if (weight == 0) continue;
            const BoneTransform& transform = transforms[section.skin.bones[pull]];
            position += transform.apply(rest_position) * weight;
            normal += transform.rotation * rest_normal * weight;
            total += weight;
        }
        vertices[index].position = to_array(total > 0 ? position * (1 / total) : rest_position);
        vertices[index].normal = to_array(direction_of(normal, rest_normal));
    }
}

}  // namespace crumple::client
