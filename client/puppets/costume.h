#pragma once

#include "client/drawing/look_library.h"
#include "client/puppets/skeleton.h"
#include "sim/characters/ragdoll_type.h"

namespace crumple::client::drawing {

/// What all the characters of one ragdoll and look share.
struct Costume {
    struct Garment {
        /// In the rest pose.
        SharedMesh mesh;
        /// Set if one bone carries all of it, so that it needs no skinning.
        std::optional<std::size_t> bone;
        protocol::RigSkin skin;
    };

    /// Where the look has nothing but cloth, the limbs are drawn as their shapes. Throws InputError for a ragdoll that
    /// the simulation would refuse.
    Costume(const sim::RagdollType& ragdoll, float height, const protocol::Rig& rig, Patches look, Store& store);

    Skeleton skeleton;
    std::vector<Garment> garments;

private:
    void add_limbs(Store& store);
};

/// Moves the vertices from the rest pose, normals too.
void skin_vertices(const Costume::Garment& garment, std::span<const Move> moves, std::span<RenderVertex> vertices);

}  // namespace crumple::client::drawing
