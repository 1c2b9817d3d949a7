#include "client/animation/skeletal_instance.h"

#include "client/math/from_fixed.h"
#include "client/scene/shown_scene.h"

namespace crumple::client {

SkeletalInstance::SkeletalInstance(const SkeletalMesh& mesh, MeshStore& store)
    : mesh_(mesh), animator_(mesh.skeleton), secondary_motion_(mesh) {
    for (const Skeleton::Bone& bone : mesh.skeleton.bones)
        bones_.push_back(
            {bone.name, bone.parent ? static_cast<std::int32_t>(*bone.parent) : -1, to_array(bone.origin)});
    for (const SkeletalMesh::Section& section : mesh.sections) {
        const StoredMesh& rest = *section.mesh;
        skinned_.push_back(section.bone ? nullptr : store.add_mesh(rest.geometry, rest.shown.material, rest.node));
    }
}

void SkeletalInstance::update(const SecondaryMotion::Setting& setting, const Activity& activity,
                              std::span<const Body* const> limbs, CharacterView& view) {
    const Body& capsule = setting.capsule;
    const Frame frame = frame_of(capsule);
    const glm::quat from_world = conjugate(frame.rotation);
    std::vector<std::optional<BoneTransform>> limb_transforms(limbs.size());
    for (std::size_t limb = 0; limb < limbs.size(); ++limb) {
        if (limbs[limb] == nullptr) continue;
        const Frame shapes = frame_of(*limbs[limb]);
        limb_transforms[limb] = {from_world * shapes.rotation,
                                 from_world * offset_between(capsule.position, shapes.position)};
    }
    animator_.update(setting.seconds, activity, limb_transforms);
    transforms_.assign(animator_.transforms().begin(), animator_.transforms().end());
    secondary_motion_.swing_bones(setting, transforms_);

    for (std::size_t bone = 0; bone < bones_.size(); ++bone) {
        bones_[bone].position = frame.to_world(transforms_[bone].apply(to_glm(bones_[bone].rest)));
        bones_[bone].rotation = to_array(frame.rotation * transforms_[bone].rotation);
    }
    for (std::size_t section = 0; section < skinned_.size(); ++section) {
        if (!skinned_[section]) continue;
        skin_vertices(mesh_.sections[section], transforms_, skinned_[section]->geometry.vertices);
    }
    secondary_motion_.simulate_cloth(setting, transforms_, skinned_);
    for (const MeshHandle& mesh : skinned_) {
        if (mesh) mesh->revise();
    }
    view.bones = bones_;
    view.ragdoll_blend = animator_.ragdoll_blend();
}

std::optional<Frame> SkeletalInstance::place_of(const sim::BoneAttachment& attachment) const {
    const std::optional<std::size_t> bone = mesh_.skeleton.find(attachment.bone);
    if (!bone) return std::nullopt;
    return Frame{bones_[*bone].position, to_rotation(bones_[*bone].rotation)}.nested(vec3_of(attachment.position),
                                                                                     rotation_of(attachment.rotation));
}

void SkeletalInstance::draw(const Drawable& common, const MeshStore& store, std::vector<Drawable>& drawables) const {
    for (std::size_t index = 0; index < skinned_.size(); ++index) {
        const SkeletalMesh::Section& section = mesh_.sections[index];
        if (!section.is_drawn()) continue;
        const RenderMesh& mesh = (section.bone ? section.mesh : skinned_[index])->shown;
        Drawable& drawable = drawables.emplace_back(common);
        drawable.mesh = mesh.id;
        drawable.material = mesh.material;
        drawable.name = mesh.node;
        // A model and a cape have colours of their own.
        if (!section.skin.bones.empty() || !store.takes_colour(mesh.material)) drawable.tint = {1, 1, 1};
        if (!section.bone) continue;
        const BoneTransform& transform = transforms_[*section.bone];
        const Frame placed =
            Frame{common.position, to_rotation(common.rotation)}.nested(transform.translation, transform.rotation);
        drawable.position = placed.position;
        drawable.rotation = to_array(placed.rotation);
    }
}

}  // namespace crumple::client
