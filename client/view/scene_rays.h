#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "client/math/vectors.h"
#include "client/scene/scene_changes.h"
#include "crumple/client_types.h"
#include "sim/characters/limb_shapes.h"

namespace crumple::client {

class ShownScene;

/// Casts rays and balls at the bodies as they are shown, with the simulation's own shapes and tests.
class SceneRays {
public:
    explicit SceneRays(ShownScene& scene) : scene_(scene) {}

    std::optional<RayHit> cast(const Ray& ray);
    /// Both throw InputError for a radius outside Sphere's range.
    std::optional<RayHit> sweep(const Ray& path, double radius);
    std::span<const Overlap> overlap(const Sphere& sphere);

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
    /// Calls cast(body, segment) for what is within `margin` of the ray, in each body's own frame.
    template <class Cast>
    std::optional<RayHit> first_along(const Ray& ray, double margin, const Cast& cast);
    /// Calls visit(shape, limb) for at least what of the body is in the region.
    template <class Visit>
    void for_each_solid(const SceneBody& body, const sim::Aabb& region, const Visit& visit);
    bool is_wanted(const SceneBody& body, std::uint32_t mask, std::span<const std::uint32_t> ignore) const;
    /// By limb: its own, and those below it that have no body of their own.
    std::vector<bool> limbs_carried_by(const SceneBody& body, const sim::RagdollType& type) const;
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
    std::vector<Overlap> overlaps_;
};

}  // namespace crumple::client
