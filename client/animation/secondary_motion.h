#pragma once

#include <memory>

#include "client/animation/skeletal_mesh.h"
#include "crumple/client_types.h"

namespace crumple::client {

class SceneColliders;

/// What moves by itself on one character, after its pose: bones that dangle, and then cloth. Everything is given and
/// returned in the frame of its capsule.
class SecondaryMotion {
public:
    struct Setting {
        float seconds = 0;
        const Body& capsule;
        glm::vec3 gravity{};
        /// Null if only its own limbs are in the way.
        SceneColliders* scene = nullptr;
        /// Itself, what it sits in, and what it holds.
        std::span<const sim::EntityId> ignored;
    };

    explicit SecondaryMotion(const SkeletalMesh& mesh);
    ~SecondaryMotion();

    bool has_any() const;
    void swing_bones(const Setting& setting, std::span<BoneTransform> transforms);
    /// `skinned` has each section's mesh, whose vertices have been skinned.
    void simulate_cloth(const Setting& setting, std::span<const BoneTransform> transforms,
                        std::span<const MeshHandle> skinned);

private:
    struct Chain;
    struct Garment;
    class Nearby;

    Surroundings surroundings_for(const Setting& setting, std::span<const BoneTransform> transforms);

    const SkeletalMesh& mesh_;
    std::vector<Chain> chains_;
    std::vector<std::unique_ptr<Garment>> garments_;
    /// Null if nothing moves.
    std::unique_ptr<Nearby> nearby_;
};

}  // namespace crumple::client
