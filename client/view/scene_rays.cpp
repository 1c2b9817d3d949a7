#include "client/view/scene_rays.h"

#include <algorithm>
#include <cmath>

#include "client/animation/activity.h"
#include "client/math/from_fixed.h"
#include "client/scene/archetype.h"
#include "client/scene/shown_scene.h"
#include "crumple/error.h"
#include "sim/collision/beam.h"
#include "sim/dents/glass.h"

namespace crumple::client {
namespace {

/// Keeps what is asked of the simulation's arithmetic within its range.
constexpr double kLargestTarget = 3'600;

std::uint32_t layers_of(const SceneBody& body) {
    if (body.record->changes && body.record->changes->layers) return *body.record->changes->layers;
    return body.entity->def.kind.visit([](const auto& def) {
        if constexpr (requires { def.filter; }) return def.filter.layers;
        if constexpr (requires { def.traits; }) return def.traits.filter.layers;
        return sim::Filter{}.layers;
    });
}

void keep_nearer(std::optional<sim::ShapeHit>& first, const std::optional<sim::ShapeHit>& hit) {
    if (hit && (!first || hit->distance < first->distance)) first = hit;
}

std::optional<sim::ShapeHit> cast_at_convex(const sim::SharedConvex& convex, const sim::Segment& ray) {
    return cast_ray(sim::Shape(std::vector<sim::ShapeChild>{{convex}}), ray);
}

std::optional<sim::ShapeHit> cast_at_groups(const SceneBody& body, const sim::Segment& ray) {
    const sim::Beam beam{ray.from, ray.direction, ray.length, {}};
    std::optional<sim::ShapeHit> first;
    for (const sim::GroupIndex group : body.groups) {
        const sim::Node& node = body.archetype->blueprint->node(group);
        if (!node.is_solid() || !beam.touches(node.bounds)) continue;
        for (const sim::SharedConvex& convex : node.shapes) keep_nearer(first, cast_at_convex(convex, ray));
    }
    return first;
}

std::optional<sim::ShapeHit> cast_at_bodywork(const SceneBody& body, const sim::Shape& shape, const sim::Segment& ray) {
    if (!body.record->dents || body.record->dents->missing == 0) return cast_ray(shape, ray);
    const std::span<const sim::BodyPart> parts = body.archetype->parts();
    return cast_ray_through_openings(shape, ray, [&](const sim::Offset& point) {
        for (std::size_t index = 0; index < parts.size(); ++index) {
            if (parts[index].kind == sim::PartKind::kWindow && body.is_missing(index) &&
                parts[index].box.inflated(body.archetype->dents->tolerance).contains({point, point}))
                return true;
        }
        return false;
    });
}

}  // namespace

const sim::RagdollType* SceneRays::ragdoll_of(const SceneBody& body) const {
    const auto* def = body.entity != nullptr ? body.entity->def.kind.get_if<sim::CharacterDef>() : nullptr;
    const sim::Asset* asset = def != nullptr && def->ragdoll ? scene_.find(*def->ragdoll) : nullptr;
    return asset != nullptr ? asset->content.get_if<sim::RagdollType>() : nullptr;
}

const sim::LimbShapes* SceneRays::limbs_of(const SceneBody& body) {
    const sim::RagdollType* ragdoll = ragdoll_of(body);
    if (ragdoll == nullptr) return nullptr;
    const auto [entry, is_new] = limb_shapes_.try_emplace(*body.entity->def.kind.get<sim::CharacterDef>().ragdoll);
    try {
        if (is_new) entry->second = std::make_unique<sim::LimbShapes>(*ragdoll);
    } catch (const InputError&) {
        return nullptr;
    }
    return entry->second.get();
}

void SceneRays::follow_changes() {
    scene_.read_changes(changes_);
    if (changes_.is_whole) targets_.clear();
    for (const sim::BodyId id : changes_.bodies) targets_.erase(id);
    for (const SceneBody* body : changes_.moved) {
        const Frame frame = frame_of(scene_.motion_of(*body));
        if (const sim::LimbShapes* limbs = limbs_of(*body)) {
            targets_[body->id()] = {body, frame.position, protocol::real(limbs->reach())};
        } else if (!body->bounds.empty() && body->archetype != nullptr) {
            targets_[body->id()] = {body, frame.to_world(body->bounds.centre()),
                                    std::min(body->bounds.radius() + 0.01, kLargestTarget)};
        }
    }
}

// A limb's body also has the limbs below it that have none of their own.
std::optional<SceneRays::LocalHit> SceneRays::cast_at_limb(const SceneBody& body, const sim::LimbShapes& shapes,
                                                           const sim::Segment& ray) const {
    const std::vector<sim::Limb>& limbs = shapes.type().limbs;
    const auto has_body = [&](const sim::Limb& limb) {
        return std::ranges::any_of(scene_.bodies_of(body.record->entity),
                                   [&](sim::BodyId id) { return scene_.find(id)->record->part == limb.name; });
    };
    std::vector<bool> is_carried(limbs.size());
    std::optional<sim::ShapeHit> first;
    for (std::size_t index = 0; index < limbs.size(); ++index) {
        const sim::Limb& limb = limbs[index];
        is_carried[index] = limb.name == body.record->part || (index > 0 && is_carried[limb.parent] && !has_body(limb));
        if (is_carried[index]) keep_nearer(first, shapes.cast_ray_at_limb(index, ray));
    }
    return first ? std::optional(LocalHit{*first, body.record->part}) : std::nullopt;
}

std::optional<SceneRays::LocalHit> SceneRays::cast_at(const SceneBody& body, const sim::Segment& ray) {
    if (const sim::LimbShapes* limbs = limbs_of(body)) {
        if (!body.record->character) return cast_at_limb(body, *limbs, ray);
        const sim::CharacterType& type = body.entity->def.kind.get<sim::CharacterDef>().type;
        validate(type);
        const Activity activity = activity_of(scene_, body);
        const auto hit = limbs->cast_ray(type.height, {activity.locomotion, activity.record}, activity.now, ray);
        return hit ? std::optional(LocalHit{*hit, limbs->type().limbs[hit->part].name}) : std::nullopt;
    }
    std::optional<sim::ShapeHit> hit;
    if (body.archetype->blueprint) {
        hit = cast_at_groups(body, ray);
    } else if (!body.is_main()) {
        const sim::Aabb& box = body.archetype->parts()[body.role.index].box;
        const sim::Aabb& whole = body.archetype->shape->bounds();
        const sim::Aabb cut{highest(box.low, whole.low), lowest(box.high, whole.high)};
        hit = cast_at_convex(make_convex(sim::BoxDef{cut.size()}, {.origin = cut.centre()}), ray);
    } else if (const sim::Shape* shape = body.archetype->collision_shape()) {
        hit = cast_at_bodywork(body, *shape, ray);
    }
    return hit ? std::optional(LocalHit{*hit}) : std::nullopt;
}

std::optional<RayHit> SceneRays::cast(const Ray& ray) {
    const glm::dvec3 from{ray.from[0], ray.from[1], ray.from[2]};
    const glm::dvec3 whole = glm::dvec3{ray.to[0], ray.to[1], ray.to[2]} - from;
    double reach = length(whole);
    if (!(reach > 0) || !std::isfinite(reach)) return std::nullopt;
    const glm::dvec3 direction = whole / reach;
    follow_changes();
    std::optional<RayHit> first;
    for (const auto& [id, target] : targets_) {
        const glm::dvec3 to_centre = glm::dvec3{target.centre[0], target.centre[1], target.centre[2]} - from;
        const double abreast = dot(to_centre, direction);
        if (!(length(to_centre - direction * std::clamp(abreast, 0.0, reach)) <= target.radius)) continue;
        const Body& motion = scene_.motion_of(*target.body);
        if ((layers_of(*target.body) & ray.mask) == 0 || std::ranges::count(ray.ignore, motion.entity) > 0) continue;

        // Only the stretch that is near the body, in its frame.
        const double skipped = std::clamp(abreast - target.radius, 0.0, reach);
        const glm::dvec3 start = from + direction * skipped;
        const Frame frame = frame_of(motion);
        const glm::vec3 local = frame.to_local({start.x, start.y, start.z});
        if (!(length(local) < 2 * kLargestTarget)) continue;
        const glm::vec3 way = direction_of(conjugate(frame.rotation) * glm::vec3(direction));
        std::optional<LocalHit> hit;
        try {
            hit = cast_at(*target.body, {protocol::fixed_vector<sim::Length>(to_array(local)),
                                         protocol::fixed_vector<sim::Ratio>(to_array(way)),
                                         protocol::fixed<sim::Length>(std::min(reach - skipped, 2 * target.radius))});
        } catch (const InputError&) {
            continue;  // A definition that the simulation would refuse.
        }
        if (!hit) continue;
        reach = skipped + protocol::real(hit->distance);
        first = {motion.entity,
                 motion.id,
                 frame.to_world(vec3_of(hit->point)),
                 to_array(frame.rotation * vec3_of(hit->normal)),
                 reach,
                 std::string(hit->limb)};
    }
    return first;
}

}  // namespace crumple::client
