#include "content/characters/rig_facing.h"

#include "content/characters/bone_names.h"

namespace crumple::content {
namespace {

/// The sum of the ways from each right limb to its left one.
Vec3d way_to_the_left(const SkeletonSurvey& skeleton, const BoneMap& limbs) {
    constexpr std::string_view kLeft = "left_";
    Vec3d sum;
    for (const auto& [limb, bone] : limbs) {
        const auto other = limb.starts_with(kLeft) ? limbs.find("right_" + limb.substr(kLeft.size())) : limbs.end();
        if (other != limbs.end()) sum = sum + skeleton.place(bone) - skeleton.place(other->second);
    }
    return sum;
}

/// How much further the feet reach along +Z from the ankles than along -Z.
double reach_of_feet(const SkeletonSurvey& skeleton, const BoneMap& bones) {
    const auto foot = bones.find("left_foot");
    if (foot == bones.end()) return 0;
    const double ankle = skeleton.place(foot->second).z;
    if (const auto toes = bones.find("left_toes"); toes != bones.end()) return skeleton.place(toes->second).z - ankle;
    Bounds3d box;
    for (const ModelNode& node : skeleton.model.nodes) {
        for (const ModelVertex& vertex : node.mesh.vertices) {
            const BoneWeight& pull = vertex.bones.front();
            if (pull.weight > 0 && is_under(skeleton.model, pull.node, foot->second)) box.add(vertex.position);
        }
    }
    return box.empty() ? 0 : box.centre().z - ankle;
}

}  // namespace

Affine3d turn_upright(const SkeletonSurvey& skeleton) {
    Bounds3d heads;
    Bounds3d feet;
    for (const std::uint32_t bone : skeleton.bones) {
        const BoneName::Part part = parse_bone_name(skeleton.model.nodes[bone].name).part;
        if (part == BoneName::Part::kHead) heads.add(skeleton.place(bone));
        if (part == BoneName::Part::kFoot) feet.add(skeleton.place(bone));
    }
    const Vec3d up = normalised(heads.centre() - feet.centre());
    // Only what is tall counts: a dog's head is further ahead of its feet than above them.
    if (heads.empty() || feet.empty() || std::abs(up.z) < 0.95) return {};
    const double sign = up.z > 0 ? 1 : -1;
    return {.y = {0, 0, -sign}, .z = {0, sign, 0}};
}

Affine3d turn_square(const SkeletonSurvey& skeleton, const BoneMap& named) {
    Vec3d across = way_to_the_left(skeleton, named);
    if (across == Vec3d{}) {
        // A tail can be longer than the arms are wide, but a body is never flat from side to side.
        Bounds3d box;
        for (const std::uint32_t bone : skeleton.bones) {
            if (skeleton.deforms(bone)) box.add(skeleton.place(bone));
        }
        across = {box.size().x * 2, 0, box.size().z};
    }
    if (std::abs(across.z) <= std::abs(across.x)) return {};
    return {.x = {0, 0, -1}, .z = {1, 0, 0}};
}

Affine3d turn_forward(const SkeletonSurvey& skeleton, const BoneMap& bones, const BoneMap& named) {
    const double reach = reach_of_feet(skeleton, bones);
    const bool feet_tell = std::abs(reach) > 0.008 * skeleton.flesh.size().y;
    if ((feet_tell ? reach : way_to_the_left(skeleton, named).x) >= 0) return {};
    return {.x = {-1, 0, 0}, .z = {0, 0, -1}};
}

}  // namespace crumple::content
