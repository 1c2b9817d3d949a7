#include "content/characters/rig_reader.h"

#include <set>

#include <fmt/core.h>

#include "content/characters/bone_map.h"
#include "content/characters/rig_facing.h"
#include "content/characters/rig_hierarchy.h"
#include "content/text/text.h"

namespace crumple::content {
namespace {

// A figure of stiff parts has no skin, or only for its hands. Each part then goes with its node, or with the bone that
// it is the only thing on.
void skin_stiff_parts(Model& model) {
    const Vec3d skinned = SkeletonSurvey(model).flesh.size();
    const Vec3d whole = model.bounds().size();
    if (skinned.y * 3 > whole.y || (skinned.z * 3 > whole.z && whole.z > whole.y)) return;
    for (std::uint32_t index = 0; index < model.nodes.size(); ++index) {
        ModelNode& node = model.nodes[index];
        const bool is_on_bone = node.parent && model.nodes[*node.parent].mesh.triangles.empty() &&
                                length(model.nodes[*node.parent].frame.origin - node.frame.origin) < 1e-6;
        for (ModelVertex& vertex : node.mesh.vertices) {
            if (vertex.bones.front().weight == 0) vertex.bones.front() = {is_on_bone ? *node.parent : index, 1};
        }
    }
}

// So that a scene can name every bone.
void tell_bones_apart(Model& model) {
    std::set<std::string> names;
    const SkeletonSurvey skeleton(model);
    for (const std::uint32_t bone : skeleton.bones) {
        std::string& name = model.nodes[bone].name;
        if (name.empty() || !names.insert(name).second) name = fmt::format("{}#{}", name, bone);
    }
}

// What hangs on it, such as a sword or a hat, does not count toward its height.
void stand_on_origin(Model& model, double height, const Field& key) {
    const SkeletonSurvey skeleton(model);
    const Bounds3d& body = skeleton.flesh;
    if (body.size().y <= 0 ||
        std::ranges::count_if(skeleton.bones, [&](auto bone) { return skeleton.deforms(bone); }) < 2)
        key.fail("has no skinned mesh; export it as glTF with its armature");
    const double scale = height / body.size().y;
    model.transform(Affine3d::compose(Vec3d{-body.centre().x, -body.min.y, -body.centre().z} * scale, {0, 0, 0, 1},
                                      {scale, scale, scale}));
}

BoneMap read_given_bones(const Field& named, const Model& model, const RagdollDraft& ragdoll) {
    Keys limbs;
    for (const LimbDraft& draft : ragdoll.limbs) limbs.push_back(draft.limb.name);
    named.allow_keys(limbs);
    const SkeletonSurvey skeleton(model);
    BoneMap given;
    for (const auto& [limb, name] : named.members()) {
        // A mesh may have the name of its bone.
        const std::uint32_t bone = std::ranges::min(nodes_matching(model, name), {}, [&](std::uint32_t node) {
            return std::pair(!skeleton.is_bone(node), model.nodes[node].name != name.text());
        });
        // A bone that is named for two limbs in a row, such as a whole arm, is the first of them.
        const auto other = std::ranges::find(given, bone, &BoneMap::value_type::second);
        if (other != given.end() && std::ranges::find(limbs, other->first) < std::ranges::find(limbs, limb)) continue;
        if (other != given.end()) given.erase(other);
        given[limb] = bone;
    }
    return given;
}

/// A limb's parent takes its place if it has no bone, but a figure needs its root, its arms and its legs.
Keys missing_limbs(const RagdollDraft& ragdoll, const BoneMap& bones) {
    Keys missing;
    for (const LimbDraft& draft : ragdoll.limbs) {
        const std::string& name = draft.limb.name;
        const bool is_spare = draft.limb.least_detail != sim::Detail::kLow || name == "belly" || name == "chest" ||
                              name == "head" || name.ends_with("forearm") || name.ends_with("shin");
        if ((&draft == ragdoll.limbs.data() || !is_spare) && !bones.contains(name)) missing.push_back(name);
    }
    return missing;
}

[[noreturn]] void refuse_rig(const Field& key, const Model& model, const Keys& missing) {
    constexpr std::size_t kMostNamed = 60;
    // Those nearest the root come first, so that it is fingers that are left out.
    std::vector<std::uint32_t> bones = SkeletonSurvey(model).bones;
    std::vector<int> depths;
    depths.reserve(model.nodes.size());
    for (const ModelNode& node : model.nodes) depths.push_back(node.parent ? depths[*node.parent] + 1 : 0);
    std::ranges::stable_sort(bones, {}, [&](std::uint32_t bone) { return depths[bone]; });
    bones.resize(std::min(bones.size(), kMostNamed));
    std::vector<std::string> names;
    names.reserve(bones.size());
    for (const std::uint32_t bone : bones) names.push_back(in_quotes(model.nodes[bone].name));
    key.fail(fmt::format(R"(no bone was found for {}. Name them, as in model = {{ mesh = "FILE", bones = {{ {} = )"
                         R"("BONE" }} }}, from {})",
                         joined(missing, ", "), joined(missing, R"( = "BONE", )"), joined(names, ", ")));
}

}  // namespace

std::vector<std::uint32_t> nodes_matching(const Model& model, const Field& pattern) {
    std::vector<std::uint32_t> found;
    Keys names;
    for (std::uint32_t index = 0; index < model.nodes.size(); ++index) {
        if (model.nodes[index].name == pattern.text() || matches_pattern(pattern.text(), model.nodes[index].name))
            found.push_back(index);
        names.push_back(model.nodes[index].name);
    }
    if (found.empty())
        pattern.fail(fmt::format("matches no node; the nearest is {}", in_quotes(nearest_word(pattern.text(), names))));
    return found;
}

BoneMap read_rig(const Field& key, const Field& table, const RagdollDraft& ragdoll, double height, Model& model) {
    skin_stiff_parts(model);
    tell_bones_apart(model);
    const BoneMap given = read_given_bones(table["bones"], model, ragdoll);
    BoneMap named = given;
    named.merge(map_by_names(SkeletonSurvey(model)));
    const bool finds_facing = !table["forward"];
    if (finds_facing && !table["up"]) model.transform(turn_upright(SkeletonSurvey(model)));
    if (finds_facing) model.transform(turn_square(SkeletonSurvey(model), named));
    stand_on_origin(model, height, key);

    BoneMap bones = map_humanoid(SkeletonSurvey(model), given);
    if (finds_facing) model.transform(turn_forward(SkeletonSurvey(model), bones, named));
    sort_sides(SkeletonSurvey(model), bones);
    std::erase_if(bones, [&](const auto& entry) {
        return std::ranges::none_of(ragdoll.limbs,
                                    [&](const LimbDraft& draft) { return draft.limb.name == entry.first; });
    });
    if (const Keys missing = missing_limbs(ragdoll, bones); !missing.empty()) refuse_rig(key, model, missing);
    hang_bones_as_limbs(ragdoll, model, bones);
    return bones;
}

}  // namespace crumple::content
