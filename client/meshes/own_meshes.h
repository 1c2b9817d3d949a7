#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "client/meshes/mesh_set.h"
#include "crumple/client_types.h"

namespace crumple::client {

struct SceneBody;

/// The meshes that one body has in place of its archetype's, or beside them: dented panels, cracks, burst tyres and
/// tracks.
class OwnMeshes {
public:
    /// Adds the meshes that show this part. Those that `earlier` made are taken from it, and keep their ids.
    void add_part(const SceneBody& body, const LookPart& part, MeshSet& set, MeshStore& store, OwnMeshes& earlier,
                  std::vector<const StoredMesh*>& meshes);
    /// After the body has moved.
    void follow_wheels(const SceneBody& body, const Body& motion);
    bool empty() const { return dented_.empty() && cracks_.empty() && followers_.empty(); }

private:
    struct Copy {
        MeshHandle mesh;
        std::uint32_t dent_revision = 0;
    };
    struct Follower {
        MeshHandle mesh;
        const StoredMesh* rest = nullptr;
        /// Nothing for a track.
        std::optional<std::uint32_t> wheel;
        /// What its shape was made for: each wheel's shift for a track, and the roll of a tyre that is on the ground.
        std::vector<glm::vec3> shifts;
        std::optional<float> roll;
    };

    const StoredMesh* dented(const SceneBody& body, const StoredMesh& rest, MeshSet& set, MeshStore& store,
                             OwnMeshes& earlier);
    const StoredMesh* follower(const StoredMesh& rest, std::optional<std::uint32_t> wheel, MeshStore& store,
                               OwnMeshes& earlier);

    /// By the id of the mesh that each is a copy of.
    std::map<std::uint32_t, Copy> dented_;
    std::map<std::uint32_t, Follower> followers_;
    /// By the id of the first mesh that each lies on.
    std::map<std::uint32_t, Copy> cracks_;
};

}  // namespace crumple::client
