#include "sim/world/queries.h"

#include <algorithm>

#include "sim/dynamics/validation.h"
#include "sim/math/checks.h"
#include "sim/world/ray_cast.h"

namespace crumple::sim {
namespace {

Polar<Length> path_between(const WorldPoint& from, const WorldPoint& until) {
    validate(from);
    validate(until);
    const Polar<Length> path = polar(offset_between(from, until));
    return path.length == Length{} ? Polar<Length>{{}, kAxisY} : path;
}

template <class Query>
QueryFilter filter_of(const WorldCore& core, const Query& query) {
    return {{.layers = 0xffffffff, .mask = query.mask}, core.main_body(query.ignore)};
}

SharedConvex query_shape(const ConvexDef& def) {
    SharedConvex convex = make_convex(def);
    if (!Aabb{}.inflated(limits::kMaxMovingReach).contains(convex->bounds())) {
        refuse_input("a query's shape may reach at most 256 m from its origin");
    }
    return convex;
}

template <class Answer, class Query>
Answer answer_of(const WorldCore& core, const std::optional<BodyHit>& hit, const Query& query, Length length) {
    if (!hit) return {.point = query.to, .distance = length, .id = query.id};
    return {core.entity_of(hit->body), hit->body, hit->point, hit->normal, hit->distance,
            hit->material.surface,     query.id};
}

}  // namespace

RaycastEvent answer_to_ray(const WorldCore& core, const std::optional<RayHit>& hit, const Raycast& ray) {
    auto event = answer_of<RaycastEvent>(core, hit, ray, path_between(ray.from, ray.to).length);
    if (hit) event.limb = hit->limb;
    return event;
}

RaycastEvent answer(const WorldCore& core, const Systems& systems, const Raycast& ray) {
    return answer_to_ray(core, cast_ray(core, systems, ray.from, path_between(ray.from, ray.to), filter_of(core, ray)),
                         ray);
}

SweepEvent answer(const WorldCore& core, const Sweep& sweep) {
    validate(sweep.from);
    const Polar<Length> path = path_between(sweep.from.position, sweep.to);
    const SharedConvex convex = query_shape(sweep.shape);
    const WorldSweep query{*convex, sweep.from, path.direction, path.length};
    return answer_of<SweepEvent>(core, core.dynamics().sweep(query, filter_of(core, sweep)), sweep, path.length);
}

OverlapEvent answer(const WorldCore& core, const Overlap& overlap) {
    validate(overlap.pose);
    OverlapEvent event{.id = overlap.id};
    for (const BodyId body :
         core.dynamics().overlapping(*query_shape(overlap.shape), overlap.pose, filter_of(core, overlap))) {
        event.hits.push_back(core.entity_of(body));
    }
    std::ranges::sort(event.hits);
    event.hits.erase(std::unique(event.hits.begin(), event.hits.end()), event.hits.end());
    return event;
}

}  // namespace crumple::sim
