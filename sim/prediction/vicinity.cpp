#include "sim/prediction/vicinity.h"

#include <algorithm>

#include "sim/core/world_core.h"
#include "sim/world/systems.h"
#include "sim/world/world.h"

namespace crumple::sim {
namespace {

/// Room for a change of course, and for wheels that reach below their chassis.
constexpr Length kCourseMargin = 1_m;
/// Another actor comes in early, so that a client can bring its picture forward in time before the two meet.
constexpr Duration kActorNotice = 0.35_s;
/// Anything that comes faster than this is noticed later than the horizon asks.
constexpr Speed kFastestApproach = 30_mps;

/// Bodies, each after its distance.
using Ranking = std::vector<std::pair<Length, BodyId>>;

Length gap_between(const Aabb& a, const Aabb& b) {
    return component_sum(highest(highest(a.low - b.high, b.low - a.high), Offset{}));
}

Aabb course_of(const Aabb& bounds, const Velocity& velocity, Duration time) {
    return bounds.swept(to<Length>(velocity * time)).inflated(kCourseMargin);
}

std::vector<BodyId> nearest_of(Ranking ranking, std::size_t most) {
    std::ranges::sort(ranking);
    std::vector<BodyId> bodies(std::min(ranking.size(), most));
    for (std::size_t index = 0; index < bodies.size(); ++index) bodies[index] = ranking[index].second;
    return bodies;
}

bool are_joined(const Body& a, BodyId b) {
    return std::ranges::any_of(a.links,
                               [b](const Link& link) { return link.other == b && link.kind != LinkKind::kSupport; });
}

Actor actor_of(const World& world, BodyId body) {
    const WorldCore& core = world.core();
    Actor actor{body, actor_state_of(world, body)};
    for (const BodyId part : core.bodies_of(core.entity_of(body))) {
        if (are_joined(core.dynamics().body(body), part)) actor.parts.push_back(part);
    }
    return actor;
}

}  // namespace

ActorState actor_state_of(const World& world, BodyId body) {
    return {world.systems().vehicles.export_actor(body), world.systems().characters.export_actor(body)};
}

Vicinity vicinity_of(const World& world, EntityId entity, Duration horizon) {
    const WorldCore& core = world.core();
    const Dynamics& dynamics = core.dynamics();
    const Body* own = dynamics.find(core.main_body(entity));
    if (own == nullptr) return {};
    if (const HeapOptional<CharacterRecord>& person = core.record_of(own->id).character) {
        if (person->vehicle != EntityId::kNone) own = dynamics.find(core.main_body(person->vehicle));
        if (person->down || own == nullptr) return {};
    }
    const Aabb own_bounds = own->bounds();
    const Duration notice = horizon + kActorNotice;
    const Length reach = own->build.radius * 2 + to<Length>((length(own->velocity) + kFastestApproach) * notice);

    Ranking actors;
    Ranking loose;
    std::vector<const Body*> fixed;
    for (const BodyId id : dynamics.bodies_near(own->centre, reach)) {
        const Body& body = dynamics.body(id);
        if (body.is_static()) fixed.push_back(&body);
        if (body.is_static() || id == own->id) continue;
        const Aabb bounds = body.bounds();
        const Velocity closing = own->velocity - body.velocity;
        const bool is_joined = are_joined(*own, id);
        if (!is_joined && !course_of(own_bounds, closing, notice).overlaps(bounds)) continue;
        const Length gap = is_joined ? Length{} : gap_between(own_bounds, bounds);
        if (actor_state_of(world, id) != ActorState{}) {
            actors.emplace_back(gap, id);
        } else if (is_joined ? core.entity_of(id) != entity
                             : course_of(own_bounds, closing, horizon).overlaps(bounds)) {
            loose.emplace_back(gap, id);
        }
    }

    Vicinity found{{actor_of(world, own->id)}, nearest_of(loose, Vicinity::kMaxLoose)};
    std::vector<Aabb> courses{course_of(own_bounds, own->velocity, horizon)};
    for (const BodyId id : nearest_of(actors, Vicinity::kMaxActors - 1)) {
        found.actors.push_back(actor_of(world, id));
        courses.push_back(course_of(dynamics.body(id).bounds(), dynamics.body(id).velocity, horizon));
    }
    Ranking in_the_way;
    for (const Body* body : fixed) {
        const Aabb bounds = body->bounds();
        if (body != own && std::ranges::any_of(courses, [&](const Aabb& course) { return course.overlaps(bounds); })) {
            in_the_way.emplace_back(gap_between(own_bounds, bounds), body->id);
        }
    }
    for (const BodyId id : nearest_of(in_the_way, Vicinity::kMaxStatic)) found.others.push_back(id);
    std::ranges::sort(found.others, {}, slot_of);
    return found;
}

}  // namespace crumple::sim
