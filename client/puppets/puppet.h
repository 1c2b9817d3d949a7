#pragma once

#include "client/puppets/animator.h"
#include "client/puppets/costume.h"
#include "client/puppets/trimmings.h"

namespace crumple::client::drawing {

/// One character as it is shown: its pose, and its own copies of the meshes that bend.
class Puppet {
public:
    Puppet(const Costume& costume, Store& store);

    const Costume& costume() const { return costume_; }
    /// `limbs` has the body of each limb that has one. It fills in the view's bones and blend.
    void update(float seconds, const Body& capsule, std::span<const Body* const> limbs, CharacterView& view);
    /// `common` has the fields that all of its drawables share.
    void draw(const Drawable& common, const Store& store, std::vector<Drawable>& drawables) const;

private:
    const Costume& costume_;
    Animator animator_;
    Trimmings trimmings_;
    std::vector<Move> moves_;
    std::vector<BonePose> bones_;
    /// By garment. Null for one that a single bone carries.
    std::vector<SharedMesh> skinned_;
};

}  // namespace crumple::client::drawing
