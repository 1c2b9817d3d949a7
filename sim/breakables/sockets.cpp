#include "sim/breakables/sockets.h"

#include <algorithm>

namespace crumple::sim {
namespace {

constexpr int kSocketChecksPerSecond = 10;

// Whether it has lost a neighbour, and every face where it did has parted from its mate. A loose neighbour can be
// pushed aside, so it stops counting once the part has settled, or a heap would keep its pieces small for good.
bool has_left_sockets(const Dynamics& dynamics, const Carrier& carrier, const Body& body, std::span<const BodyId> hosts,
                      bool has_settled) {
    const Blueprint& blueprint = carrier.blueprint();
    bool has_lost_any = false;
    for (const GroupIndex group : carrier.record.pieces) {
        const Node& node = blueprint.node(group);
        for (const EdgeIndex index : node.edges) {
            const Edge& edge = blueprint.edges()[index];
            const Body* other = edge.kind == Edge::Kind::kBond ? dynamics.find(hosts[edge.other(group)]) : &body;
            if (other == &body) continue;
            has_lost_any = true;
            if (other == nullptr || (has_settled && other->is_dynamic())) continue;
            // A piece slides out across its thinnest side.
            const Offset size = node.bounds.size();
            const Length depth = std::min({size.x, size.y, size.z});
            const Offset gap = offset_between(body.pose().to_world(edge.centre), other->pose().to_world(edge.centre));
            if (largest_component(gap) < depth && length(gap) < depth) return false;
        }
    }
    return has_lost_any;
}

}  // namespace

void follow_sockets(BreakableStore& store) {
    WorldCore& core = store.core;
    const int period = std::max(1, core.settings().tick_rate / kSocketChecksPerSecond);
    if (store.pool.wrecks().empty() || core.tick() % period != 0) return;
    std::vector<BodyId> moved;
    core.dynamics().list_moved_bodies(moved);
    std::map<EntityId, std::vector<BodyId>> hosts;
    for (const BodyId id : moved) {
        const Body* body = core.dynamics().find(id);
        if (body == nullptr || !body->is_dynamic() || body->asleep) continue;
        const BodyRecord& record = core.record_of(id);
        if (!record.pieces || record.pieces->is_clear) continue;
        const std::optional<Carrier> carrier = store.carrier(id);
        if (!carrier) continue;
        const auto [known, is_new] = hosts.try_emplace(record.entity);
        if (is_new) known->second = store.hosts_of(*carrier);
        if (!has_left_sockets(core.dynamics(), *carrier, *body, known->second, body->still_ticks >= period)) continue;
        BodyRecord cleared = record;
        cleared.pieces->is_clear = true;
        core.update_record(std::move(cleared));
        core.dynamics().set_shape(id, store.shape_of(id));
        // Beside what stands, the solver would push like a jack. Put there afresh, it eases out of what it touches.
        const Body* main = core.dynamics().find(core.main_body(carrier->entity));
        if (main != nullptr && main->is_static() && main->traits.filter.layers != 0 &&
            main->bounds().overlaps(body->bounds()))
            core.dynamics().set_pose(id, body->pose());
    }
}

}  // namespace crumple::sim
