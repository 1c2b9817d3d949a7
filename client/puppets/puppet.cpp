#include "client/puppets/puppet.h"

namespace crumple::client::drawing {

Puppet::Puppet(const Costume& costume, Store& store)
    : costume_(costume), animator_(costume.skeleton), trimmings_(costume) {
    for (const Skeleton::Bone& bone : costume.skeleton.bones)
        bones_.push_back({bone.name, bone.parent ? static_cast<std::int32_t>(*bone.parent) : -1, bone.origin});
    for (const Costume::Garment& garment : costume.garments) {
        const StoredMesh& rest = *garment.mesh;
        skinned_.push_back(garment.bone ? nullptr : store.add_mesh(rest.geometry, rest.shown.material, rest.node));
    }
}

void Puppet::update(float seconds, const Body& capsule, std::span<const Body* const> limbs, CharacterView& view) {
    const Move from_world = inverted({capsule.rotation});
    std::vector<std::optional<Move>> limb_moves(limbs.size());
    for (std::size_t limb = 0; limb < limbs.size(); ++limb) {
        if (limbs[limb] == nullptr) continue;
        const std::array<double, 3> origin = in_world(*limbs[limb], {});
        Move move{limbs[limb]->rotation};
        for (std::size_t axis = 0; axis < 3; ++axis)
            move.shift[axis] = static_cast<float>(origin[axis] - capsule.position[axis]);
        limb_moves[limb] = composed(from_world, move);
    }
    animator_.update(seconds, view, limb_moves);
    moves_.assign(animator_.moves().begin(), animator_.moves().end());
    trimmings_.swing_bones(seconds, capsule, moves_);

    for (std::size_t bone = 0; bone < bones_.size(); ++bone) {
        bones_[bone].position = in_world(capsule, moves_[bone].apply(bones_[bone].rest));
        bones_[bone].rotation = composed(capsule.rotation, moves_[bone].turn);
    }
    for (std::size_t garment = 0; garment < skinned_.size(); ++garment) {
        if (!skinned_[garment]) continue;
        std::vector<RenderVertex>& vertices = skinned_[garment]->geometry.vertices;
        skin_vertices(costume_.garments[garment], moves_, vertices);
        trimmings_.drape(garment, seconds, capsule, moves_, vertices);
        skinned_[garment]->revise();
    }
    view.bones = bones_;
    view.ragdoll_blend = animator_.ragdoll_blend();
}

void Puppet::draw(const Drawable& common, const Store& store, std::vector<Drawable>& drawables) const {
    for (std::size_t index = 0; index < skinned_.size(); ++index) {
        const Costume::Garment& garment = costume_.garments[index];
        const RenderMesh& mesh = (garment.bone ? garment.mesh : skinned_[index])->shown;
        Drawable& drawable = drawables.emplace_back(common);
        drawable.mesh = mesh.id;
        drawable.material = mesh.material;
        drawable.name = mesh.node;
        if (!store.takes_colour(mesh.material)) drawable.tint = {1, 1, 1};
        if (!garment.bone) continue;
        const Move& move = moves_[*garment.bone];
        const Float3 shift = rotated(common.rotation, move.shift);
        for (std::size_t axis = 0; axis < 3; ++axis) drawable.position[axis] += shift[axis];
        drawable.rotation = composed(common.rotation, move.turn);
    }
}

}  // namespace crumple::client::drawing
