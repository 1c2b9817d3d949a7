#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "client/math/vectors.h"
#include "client/meshes/draw_list.h"
#include "client/scene/scene_changes.h"
#include "crumple/character_view.h"
#include "protocol/assets/blob.h"

namespace crumple::sim {
struct EntityRecord;
}

namespace crumple::client {

class MeshStore;
class SceneColliders;
class ShownScene;
class SkeletalInstance;
struct SkeletalMesh;

/// Animates each character of the shown scene.
class SceneCharacters {
public:
    SceneCharacters(ShownScene& scene, MeshStore& store, DrawList& list);
    SceneCharacters(const SceneCharacters&) = delete;
    SceneCharacters& operator=(const SceneCharacters&) = delete;
    ~SceneCharacters();

    /// Both pose them at the moment shown, unless that has been done, and move the bodies that are on their bones.
    std::span<const CharacterView> views();
    void draw();

private:
    /// Returns whether a character has come, changed or gone.
    bool follow_records();
    void follow(sim::BodyId id);
    /// Null for a character that cannot be drawn.
    const SkeletalMesh* mesh_for(const sim::EntityRecord& entity);
    void follow_obstacles(float seconds);
    /// It fills in the last of the views.
    void pose(const SceneBody& capsule, SkeletalInstance& instance, float seconds);
    /// Returns whether it has any.
    bool place_attachments(const SceneBody& capsule, const SkeletalInstance& instance);
    /// Relative to what it stands on.
    CharacterView describe(const SceneBody& capsule) const;
    /// For each limb of a character that is down, its body if it has one.
    std::vector<const Body*> limbs_of(const SceneBody& capsule, const SkeletalMesh& mesh) const;

    ShownScene& scene_;
    MeshStore& store_;
    DrawList& list_;
    SceneChanges changes_;
    double tick_ = 0;
    bool is_drawn_ = false;
    /// By the ragdoll and the look.
    std::map<std::pair<sim::AssetId, std::optional<protocol::Digest>>, std::unique_ptr<SkeletalMesh>> meshes_;
    /// By capsule. Null for one that cannot be drawn.
    std::map<sim::BodyId, std::unique_ptr<SkeletalInstance>> instances_;
    /// Only while there is cloth or a dangling bone to meet them.
    std::unique_ptr<SceneColliders> obstacles_;
    SceneChanges obstacle_changes_;
    std::vector<sim::EntityId> ignored_;
    std::vector<CharacterView> views_;
    std::vector<Drawable> drawables_;
};

}  // namespace crumple::client
