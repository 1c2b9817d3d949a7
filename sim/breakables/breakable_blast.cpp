#include "sim/breakables/breakable_blast.h"

#include <algorithm>
#include <map>
#include <set>

#include "sim/breakables/breakable_edit.h"
#include "sim/core/blast_cover.h"

namespace crumple::sim {
namespace {

// A blast on its way through breakables. It acts once on each group, and on each edge with the first of its ends.
class BlastFront {
public:
    BlastFront(BreakableStore& store, StressMonitor& stress, const Explode& explode)
        : store_(store),
          stress_(stress),
          explode_(explode),
          impulse_(explode.impulse * store.catalogue.scale_of(Source::kExplosion, {})) {}

    // Returns whether it may have uncovered more.
    bool advance() {
        const Dynamics& dynamics = store_.core.dynamics();
        std::optional<BlastCover> cover;
        bool has_changed = false;
        for (const BodyId body : dynamics.bodies_near(explode_.position, explode_.outer_radius)) {
            const std::optional<Carrier> carrier = store_.carrier(body);
            if (!carrier || !dynamics.body(body).watched) continue;
            if (!cover) cover.emplace(store_.core, explode_);
            has_changed = strike(*carrier, *cover) || has_changed;
        }
        return has_changed;
    }

private:
    struct Reached {
        std::vector<bool> groups;
        std::vector<bool> edges;
    };

    bool strike(const Carrier& carrier, const BlastCover& cover) {
        const Blueprint& blueprint = carrier.blueprint();
        const Body& body = store_.core.dynamics().body(carrier.body);
        const Falloff falloff{body.pose().to_local(explode_.position), explode_.inner_radius, explode_.outer_radius};
        Reached& reached = reached_[carrier.entity];
        reached.groups.resize(blueprint.size());
        reached.edges.resize(blueprint.edges().size());

        std::vector<GroupIndex> exposed;
        for (const GroupIndex group : carrier.record.pieces) {
            const Node& node = blueprint.node(group);
            if (reached.groups[group] || falloff.at(node.bounds) == Number{}) continue;
            const auto is_seen = [&](const SharedConvex& shape) { return cover.reaches_piece(body, shape->view()); };
            const bool is_changed =
                !node.damaged_shapes.empty() && std::ranges::binary_search(carrier.record.damaged, group);
            if (!std::ranges::any_of(is_changed ? node.damaged_shapes : node.shapes, is_seen)) continue;
            // A group that only gathers others is reached with the first of them.
            GroupIndex above = group;
            do {
                reached.groups[above] = true;
                if (carrier.carries(above)) exposed.push_back(above);
                above = blueprint.group(above).parent;
            } while (!reached.groups[above] && !blueprint.node(above).is_solid());
        }
        if (exposed.empty()) return false;
        std::ranges::sort(exposed);

        BreakableEdit edit(store_, carrier, cause_of(Source::kExplosion, explode_.by));
        const SupportGraph graph = edit.graph();
        std::vector<EdgeDamage> worn;
        for (const EdgeDamage& item : blast_damage(graph, falloff, impulse_, Source::kExplosion)) {
            const Edge& edge = graph.edge(item.edge);
            if (!reached.groups[edge.a] && !(edge.kind == Edge::Kind::kBond && reached.groups[edge.b])) continue;
            if (graph.is_junction(item.edge)) {
                if (reached_junctions_.insert(graph.side(item.edge).junction.get()).second) worn.push_back(item);
            } else if (!reached.edges[item.edge]) {
                reached.edges[item.edge] = true;
                worn.push_back(item);
            }
        }
        edit.blast(explode_, falloff, worn, exposed, impulse_);
        const bool has_changed = edit.commit();
        load(carrier.body, exposed, falloff);
        return has_changed;
    }

    // What stands up to the blast passes it on to the rest.
    void load(BodyId id, std::span<const GroupIndex> exposed, const Falloff& falloff) {
        const std::optional<Carrier> carrier = store_.carrier(id);
        if (!carrier || !store_.core.dynamics().body(id).is_static()) return;
        const Pose pose = store_.core.dynamics().body(id).pose();
        for (const GroupIndex group : exposed) {
            const Node& node = carrier->blueprint().node(group);
            if (!node.is_solid()) continue;
            const Impulse impulse =
                blast_on(node, falloff, impulse_) * carrier->blueprint().group(group).scale_of(Source::kExplosion);
            const Direction away = rotate(pose.rotation, direction_of(node.moments.centre - falloff.centre));
            stress_.take_blow(id, group, pose.to_world(node.moments.centre), along(away, impulse));
        }
    }

    BreakableStore& store_;
    StressMonitor& stress_;
    const Explode& explode_;
    ImpulsePerArea impulse_;
    std::map<EntityId, Reached> reached_;
    /// Only looked up, so their order does not matter.
    std::set<const Junction*> reached_junctions_;
};

}  // namespace

// It ends, since every round but the last reaches a new group.
void blast_breakables(BreakableStore& store, StressMonitor& stress, const Explode& explode) {
    BlastFront front(store, stress, explode);
    while (front.advance()) {
    }
}

}  // namespace crumple::sim
