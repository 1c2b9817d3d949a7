#include "sim/breakables/footings.h"

#include <algorithm>

#include "sim/breakables/breakable_edit.h"

namespace crumple::sim {
namespace {

// Things that are placed by eye seldom meet exactly.
constexpr Length kFootingReach = 0.02_m;

bool can_support(const Body& body) { return body.is_static() && !body.traits.sensor && body.traits.filter.layers != 0; }

bool touches_something_static(const WorldCore& core, EntityId own, const WorldPoint& point) {
    return std::ranges::any_of(core.dynamics().bodies_near(point, kFootingReach), [&](BodyId body) {
        return can_support(core.dynamics().body(body)) && core.entity_of(body) != own &&
               core.dynamics().nearest_surface(body, point).distance <= kFootingReach;
    });
}

std::vector<EdgeIndex> footings_left_bare(const BreakableStore& store, const Carrier& carrier,
                                          const LostSupport& lost) {
    const SupportGraph graph = store.graph_of(carrier);
    const Pose pose = store.core.dynamics().body(carrier.body).pose();
    const Aabb reach = lost.shape->bounds().inflated(kFootingReach);
    std::vector<EdgeIndex> bare;
    for (EdgeIndex index = 0; index < graph.blueprint.edges().size(); ++index) {
        const Edge& edge = graph.edge(index);
        if (edge.kind != Edge::Kind::kFooting || !graph.holds(index) || !graph.carries(edge.a)) continue;
        const WorldPoint point = pose.to_world(graph.blueprint.section(index).centre);
        if (length(offset_between(lost.pose.position, point)) > kMaxOffset) continue;
        const Offset local = lost.pose.to_local(point);
        if (reach.contains({local, local}) && nearest_surface(*lost.shape, local).distance <= kFootingReach &&
            !touches_something_static(store.core, carrier.entity, point)) {
            bare.push_back(index);
        }
    }
    return bare;
}

}  // namespace

void note_lost_support(BreakableStore& store, BodyId id) {
    const Body& body = store.core.dynamics().body(id);
    if (can_support(body)) store.lost_supports.push_back({store.core.entity_of(id), body.shape, body.pose()});
}

void release_footings(BreakableStore& store) {
    const Dynamics& dynamics = store.core.dynamics();
    while (!store.lost_supports.empty()) {
        for (const LostSupport& lost : std::exchange(store.lost_supports, {})) {
            const Aabb bounds = lost.shape->bounds();
            const Length radius = length(bounds.size()) / 2 + kFootingReach;
            for (const BodyId body : dynamics.bodies_near(lost.pose.to_world(bounds.centre()), radius)) {
                const Body* found = dynamics.find(body);
                if (found == nullptr || !found->is_static()) continue;
                const std::optional<Carrier> carrier = store.carrier(body);
                if (!carrier || carrier->entity == lost.entity || !carrier->can_break()) continue;
                BreakableEdit edit(store, *carrier, {"load"});
                edit.overfill_pool();
                edit.wear(severing(footings_left_bare(store, *carrier, lost)));
                edit.commit();
            }
        }
    }
}

}  // namespace crumple::sim
