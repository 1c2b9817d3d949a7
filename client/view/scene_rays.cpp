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

sim::Shape lone_shape(const sim::SharedConvex& convex) { return sim::Shape(std::vector<sim::ShapeChild>{{convex}}); }

/// The box of a part that has come off.
sim::Shape shape_of_part(const SceneBody& body) {
    const sim::Aabb& box = body.archetype->parts()[body.role.index].box;
    const sim::Aabb& whole = body.archetype->shape->bounds();
    const sim::Aabb cut{highest(box.low, whole.low), lowest(box.high, whole.high)};
    return lone_shape(make_convex(sim::BoxDef{cut.size()}, {.origin = cut.centre()}));
}

sim::Shape capsule_within(const Box& bounds) {
    const auto radius = protocol::fixed<sim::Length>(bounds.high.x);
    const auto height = protocol::fixed<sim::Length>(bounds.high.y);
    const sim::Length spine = std::max(height - radius * 2, protocol::fixed<sim::Length>(0.01));
    return lone_shape(make_convex(sim::CapsuleDef{radius, spine}, {.origin = {{}, height / 2, {}}}));
}

sim::SharedConvex ball_of(double radius) {
    if (!(radius >= Sphere::kMinRadius && radius <= Sphere::kMaxRadius))
        throw InputError("a sphere's radius must be 0.01 to 32 m");
    return make_convex(sim::SphereDef{protocol::fixed<sim::Length>(radius)});
}

std::optional<sim::ShapeHit> cast_at_groups(const SceneBody& body, const sim::Segment& ray) {
    const sim::Beam beam{ray.from, ray.direction, ray.length, {}};
    std::optional<sim::ShapeHit> first;
    for (const sim::GroupIndex group : body.groups) {
        const sim::Node& node = body.archetype->blueprint->node(group);
        if (!node.is_solid() || !beam.touches(node.bounds)) continue;
        for (const sim::SharedConvex& convex : node.shapes) keep_nearer(first, cast_ray(lone_shape(convex), ray));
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

bool SceneRays::is_wanted(const SceneBody& body, std::uint32_t mask, std::span<const std::uint32_t> ignore) const {
    return (layers_of(body) & mask) != 0 && std::ranges::count(ignore, scene_.motion_of(body).entity) == 0;
}

std::vector<bool> SceneRays::limbs_carried_by(const SceneBody& body, const sim::RagdollType& type) const {
    const auto has_body = [&](const sim::Limb& limb) {
        return std::ranges::any_of(scene_.bodies_of(body.record->entity),
                                   [&](sim::BodyId id) { return scene_.find(id)->record->part == limb.name; });
    };
    std::vector<bool> is_carried(type.limbs.size());
    for (std::size_t index = 0; index < type.limbs.size(); ++index) {
        const sim::Limb& limb = type.limbs[index];
        is_carried[index] = limb.name == body.record->part || (index > 0 && is_carried[limb.parent] && !has_body(limb));
    }
    return is_carried;
}

std::optional<SceneRays::LocalHit> SceneRays::cast_at_limb(const SceneBody& body, const sim::LimbShapes& shapes,
                                                           const sim::Segment& ray) const {
    const std::vector<bool> is_carried = limbs_carried_by(body, shapes.type());
    std::optional<sim::ShapeHit> first;
    for (std::size_t index = 0; index < is_carried.size(); ++index) {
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
        hit = cast_ray(shape_of_part(body), ray);
    } else if (const sim::Shape* shape = body.archetype->collision_shape()) {
        hit = cast_at_bodywork(body, *shape, ray);
    }
    return hit ? std::optional(LocalHit{*hit}) : std::nullopt;
}

template <class Visit>
void SceneRays::for_each_solid(const SceneBody& body, const sim::Aabb& region, const Visit& visit) {
    if (const sim::LimbShapes* limbs = limbs_of(body)) {
        if (body.record->character) {
            if (!body.bounds.empty()) visit(capsule_within(body.bounds), std::string_view{});
            return;
        }
        const std::vector<bool> is_carried = limbs_carried_by(body, limbs->type());
        for (std::size_t index = 0; index < is_carried.size(); ++index) {
            if (!is_carried[index]) continue;
            const sim::ChildDef& shape = limbs->type().limbs[index].shape;
            visit(lone_shape(make_convex(shape.convex, {basis_of(shape.rotation), shape.position})), body.record->part);
        }
    } else if (body.archetype->blueprint) {
        for (const sim::GroupIndex group : body.groups) {
            const sim::Node& node = body.archetype->blueprint->node(group);
            if (!node.is_solid() || !region.overlaps(node.bounds)) continue;
            for (const sim::SharedConvex& convex : node.shapes) visit(lone_shape(convex), std::string_view{});
        }
    } else if (!body.is_main()) {
        visit(shape_of_part(body), std::string_view{});
    } else if (const sim::Shape* shape = body.archetype->collision_shape()) {
        visit(*shape, std::string_view{});
    }
}

template <class Cast>
std::optional<RayHit> SceneRays::first_along(const Ray& ray, double margin, const Cast& cast) {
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
        const double radius = target.radius + margin;
        if (!(length(to_centre - direction * std::clamp(abreast, 0.0, reach)) <= radius)) continue;
        if (!is_wanted(*target.body, ray.mask, ray.ignore)) continue;
        const Body& motion = scene_.motion_of(*target.body);

        // Only the stretch that is near the body, in its frame.
        const double skipped = std::clamp(abreast - radius, 0.0, reach);
        const glm::dvec3 start = from + direction * skipped;
        const Frame frame = frame_of(motion);
        const glm::vec3 local = frame.to_local({start.x, start.y, start.z});
        if (!(length(local) < 2 * kLargestTarget)) continue;
        const glm::vec3 way = direction_of(conjugate(frame.rotation) * glm::vec3(direction));
        std::optional<LocalHit> hit;
        try {
            hit = cast(*target.body, {protocol::fixed_vector<sim::Length>(to_array(local)),
                                      protocol::fixed_vector<sim::Ratio>(to_array(way)),
                                      protocol::fixed<sim::Length>(std::min(reach - skipped, 2 * radius))});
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

std::optional<RayHit> SceneRays::cast(const Ray& ray) {
    return first_along(ray, 0,
                       [this](const SceneBody& body, const sim::Segment& local) { return cast_at(body, local); });
}

std::optional<RayHit> SceneRays::sweep(const Ray& path, double radius) {
    const sim::SharedConvex ball = ball_of(radius);
    return first_along(path, radius, [&](const SceneBody& body, const sim::Segment& local) {
        const sim::ConvexSweep sweep{
            *ball, {.origin = local.from}, local.direction, local.length, sim::StartingOverlap::kHitIfClosing};
        const sim::Aabb region = ball->bounds().transformed(sweep.start).swept(along(local.direction, local.length));
        std::optional<LocalHit> first;
        for_each_solid(body, region, [&](const sim::Shape& shape, std::string_view limb) {
            const std::optional<sim::ShapeHit> hit = sim::sweep(shape, sweep);
            if (hit && (!first || hit->distance < first->distance)) first = {*hit, limb};
        });
        return first;
    });
}

std::span<const Overlap> SceneRays::overlap(const Sphere& sphere) {
    const sim::SharedConvex ball = ball_of(sphere.radius);
    follow_changes();
    overlaps_.clear();
    for (const auto& [id, target] : targets_) {
        if (!(length(offset_between(target.centre, sphere.centre)) <= target.radius + sphere.radius)) continue;
        if (!is_wanted(*target.body, sphere.mask, sphere.ignore)) continue;
        const Body& motion = scene_.motion_of(*target.body);
        const glm::vec3 local = frame_of(motion).to_local(sphere.centre);
        if (!(length(local) < 2 * kLargestTarget)) continue;
        const sim::Transform placement{.origin = protocol::fixed_vector<sim::Length>(to_array(local))};
        bool touches = false;
        try {
            for_each_solid(*target.body, ball->bounds().transformed(placement),
                           [&](const sim::Shape& shape, std::string_view) {
                               touches = touches || sim::overlaps(shape, *ball, placement);
                           });
        } catch (const InputError&) {
            continue;  // A definition that the simulation would refuse.
        }
        if (touches) overlaps_.push_back({motion.entity, motion.id});
    }
    std::ranges::sort(overlaps_, {}, &Overlap::body);
    return overlaps_;
}

}  // namespace crumple::client
