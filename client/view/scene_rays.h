#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "client/math/vectors.h"
#include "client/scene/scene_changes.h"
#include "crumple/client_types.h"
#include "sim/characters/limb_shapes.h"

namespace crumple::client {

class ShownScene;

/// Casts rays at the bodies as they are shown, with the simulation's own shapes and tests.
class SceneRays {
public:
    explicit SceneRays(ShownScene& scene) : scene_(scene) {}

    std::optional<RayHit> cast(const Ray& ray);

private:
    /// A ball around all of a body that a ray can meet.
    struct Target {
        const SceneBody* body = nullptr;
        Place centre{};
        double radius = 0;
    };
    struct LocalHit : sim::ShapeHit {
        std::string_view limb;
    };

    void follow_changes();
    /// Null unless it is a character's, with a ragdoll that makes sense.
    const sim::LimbShapes* limbs_of(const SceneBody& body);
    const sim::RagdollType* ragdoll_of(const SceneBody& body) const;
    std::optional<LocalHit> cast_at(const SceneBody& body, const sim::Segment& ray);
    std::optional<LocalHit> cast_at_limb(const SceneBody& body, const sim::LimbShapes& shapes,
                                         const sim::Segment& ray) const;

    ShownScene& scene_;
    SceneChanges changes_;
    std::unordered_map<sim::BodyId, Target> targets_;
    std::map<sim::AssetId, std::unique_ptr<sim::LimbShapes>> limb_shapes_;
};

}  // namespace crumple::client
