#pragma once

#include "client/animation/garment_model.h"
#include "client/animation/skeleton.h"
#include "client/meshes/mesh_sections.h"

namespace crumple::client {

/// What all the characters of one ragdoll and look share.
struct SkeletalMesh {
    struct Section {
        /// In the rest pose.
        MeshHandle mesh;
        /// Set if one bone carries all of it, so that it needs no skinning.
        std::optional<std::size_t> bone;
        protocol::RigSkin skin;

        bool is_drawn() const { return !skin.cloth || skin.cloth->drawn; }
    };

    /// Where the look has nothing but cloth, the limbs are drawn as their shapes. Throws InputError for a ragdoll that
    /// the simulation would refuse.
    SkeletalMesh(const sim::RagdollType& ragdoll, sim::Length height, const protocol::Rig& rig, MeshSections look,
                 MeshStore& store);

    Skeleton skeleton;
    std::vector<Section> sections;
    /// The innermost first.
    std::vector<GarmentModel> garments;
    ClothWeather weather;

private:
    void add_limbs(MeshStore& store);
    void add_garments();
};

/// Moves the vertices from the rest pose, normals too.
void skin_vertices(const SkeletalMesh::Section& section, std::span<const BoneTransform> transforms,
                   std::span<RenderVertex> vertices);

}  // namespace crumple::client
