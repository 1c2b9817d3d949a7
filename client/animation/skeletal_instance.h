#pragma once

#include "client/animation/animator.h"
#include "client/animation/secondary_motion.h"
#include "crumple/character_view.h"

namespace crumple::client {

/// One character as it is shown: its pose, and its own copies of the meshes that bend.
class SkeletalInstance {
public:
    SkeletalInstance(const SkeletalMesh& mesh, MeshStore& store);

    const SkeletalMesh& mesh() const { return mesh_; }
    bool meets_scene() const { return secondary_motion_.has_any(); }
    /// `limbs` has the body of each limb that has one. It fills in the view's bones and blend.
    void update(const SecondaryMotion::Setting& setting, const Activity& activity, std::span<const Body* const> limbs,
                CharacterView& view);
    /// Where an attached body is, as of the last update. Nothing if there is no such bone.
    std::optional<Frame> place_of(const sim::BoneAttachment& attachment) const;
    /// `common` has the fields that all of its drawables share.
    void draw(const Drawable& common, const MeshStore& store, std::vector<Drawable>& drawables) const;

private:
    const SkeletalMesh& mesh_;
    Animator animator_;
    SecondaryMotion secondary_motion_;
    std::vector<BoneTransform> transforms_;
    std::vector<BonePose> bones_;
    /// By section. Null for one that a single bone carries.
    std::vector<MeshHandle> skinned_;
};

}  // namespace crumple::client
