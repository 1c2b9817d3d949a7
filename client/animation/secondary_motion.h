#pragma once

#include <memory>

#include "client/animation/skeletal_mesh.h"
#include "crumple/client_types.h"

namespace crumple::client {

/// What moves by itself on one character, after its pose: cloth, and bones that dangle. Everything is given and
/// returned in the frame of its capsule.
class SecondaryMotion {
public:
    explicit SecondaryMotion(const SkeletalMesh& mesh);
    ~SecondaryMotion();

    void swing_bones(float seconds, const Body& capsule, std::span<BoneTransform> transforms);
    /// Takes a section's skinned vertices. It does nothing unless the section is cloth.
    void simulate_cloth(std::size_t section, float seconds, const Body& capsule,
                        std::span<const BoneTransform> transforms, std::span<RenderVertex> vertices);

private:
    struct Chain;
    struct SimulatedCloth;

    const SkeletalMesh& mesh_;
    std::vector<Chain> chains_;
    std::vector<std::unique_ptr<SimulatedCloth>> cloths_;
};

}  // namespace crumple::client
