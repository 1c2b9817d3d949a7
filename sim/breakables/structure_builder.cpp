#include "sim/breakables/structure_builder.h"

#include <algorithm>
#include <utility>

#include "sim/breakables/junctions.h"
#include "sim/breakables/stress_verdict.h"
#include "sim/breakables/structures.h"
#include "sim/math/hash.h"

namespace crumple::sim {
namespace {

constexpr std::size_t kMostKnownReserves = 4'096;

// Instances that differ only in their heading then have the same.
Vec3<Acceleration> rounded_gravity(const Vec3<Acceleration>& gravity) {
    const auto round = [](Acceleration part) {
        constexpr int kLostBits = 12;
        return Acceleration{
            static_cast<std::int32_t>(shift_round(std::int64_t{part.raw}, kLostBits) * (1 << kLostBits))};
    };
    return {round(gravity.x), round(gravity.y), round(gravity.z)};
}

std::vector<std::vector<Tuning>> solve_reserves(std::span<const StressedBody> bodies,
                                                const Vec3<Acceleration>& gravity) {
    StressAnalysis analysis(bodies, check_of(bodies, gravity));
    analysis.finish();
    std::map<EntityId, std::size_t> places;
    std::vector<std::vector<Tuning>> reserves(bodies.size());
    for (const StressedBody& body : bodies) places.emplace(body.entity, places.size());
    const auto raise = [&](EntityId entity, GroupIndex group, Tuning reserve) {
        const auto place = places.find(entity);
        if (place == places.end() || group == kWorld || reserve <= Tuning::one()) return;
        std::vector<Tuning>& own = reserves[place->second];
        own.resize(bodies[place->second].graph.blueprint.size(), Tuning::one());
        own[group] = std::max(own[group], reserve);
    };
    for (std::size_t index = 0; index < bodies.size(); ++index) {
        const SupportGraph& graph = bodies[index].graph;
        for (const BondLoad& bond : analysis.loads(index, graph, kNotableLoad)) {
            const Tuning reserve = reserve_for(bond.load);
            raise(bodies[index].entity, graph.edge(bond.edge).a, reserve);
            raise(bodies[index].entity, graph.edge(bond.edge).b, reserve);
            if (!graph.is_junction(bond.edge)) continue;
            const JunctionEnd& other = graph.side(bond.edge).other();
            raise(other.entity, other.group, reserve);
        }
    }
    return reserves;
}

}  // namespace

void StructureBuilder::build_all() {
    std::set<EntityId> entities = std::exchange(store_.changes.unbuilt, {});
    std::erase_if(entities, [this](EntityId entity) { return !store_.standing(entity); });
    if (entities.empty()) return;
    for (const EntityId entity : entities) store_.unjoin(entity);
    const std::set<EntityId> joined = join(entities);
    name_structures(entities);
    stand(joined);
    // What was there before has its reserves, and must carry the rest without more.
    std::set<EntityId> unsolved = entities;
    while (!unsolved.empty()) {
        const std::vector<Carrier> members = structure_around(
            store_, *store_.standing(*unsolved.begin()), [&](EntityId entity) { return unsolved.contains(entity); });
        for (const Carrier& member : members) unsolved.erase(member.entity);
        grant_reserves(members);
    }
    // Nothing has touched them yet.
    for (const EntityId entity : entities) {
        store_.changes.undermined.erase(entity);
        store_.changes.strained.erase(entity);
        store_.changes.altered.erase(entity);
    }
}

// Returns them, with all that they have been joined to.
std::set<EntityId> StructureBuilder::join(const std::set<EntityId>& entities) {
    std::set<EntityId> joined = entities;
    for (const EntityId entity : entities) {
        const Carrier carrier = *store_.standing(entity);
        for (const Abutment& neighbour : neighbours_of(store_, carrier)) {
            const bool has_tried = neighbour.entity < entity && entities.contains(neighbour.entity);
            if (neighbour.bondable && !has_tried && add_junctions(store_, carrier, neighbour))
                joined.insert(neighbour.entity);
        }
    }
    for (const EntityId entity : joined) {
        store_.anchorages.number(entity, store_.instance(entity)->blueprint());
        store_.forget_limits(store_.core.main_body(entity));
        store_.changes.reanchored.insert(entity);
        store_.changes.altered.insert(entity);
    }
    return joined;
}

// Whatever would hang in the air as it is placed stays fixed to the world.
void StructureBuilder::stand(const std::set<EntityId>& entities) {
    std::map<EntityId, std::vector<EdgeIndex>> bared;
    std::set<EntityId> changed;
    for (const EntityId entity : entities) {
        std::vector<EdgeIndex> edges = find_footings(store_, *store_.standing(entity));
        if (edges.empty()) continue;
        std::ranges::sort(edges);
        bared[entity] = std::move(edges);
        changed.insert(entity);
    }
    for (const auto& floating : floating_groups(store_, changed)) {
        const Blueprint& blueprint = store_.instance(floating.first)->blueprint();
        AnchorageState state = store_.anchorages.state_of(floating.first);
        std::erase_if(state.footings, [&](const PartialFooting& footing) {
            return std::ranges::binary_search(bared[floating.first], footing.edge) &&
                   std::ranges::binary_search(floating.second, blueprint.edges()[footing.edge].a);
        });
        store_.anchorages.put(std::move(state));
    }
}

void StructureBuilder::name_structures(const std::set<EntityId>& entities) {
    std::set<EntityId> named;
    for (const EntityId entity : entities) {
        if (named.contains(entity)) continue;
        const std::vector<Carrier> members = structure_around(store_, *store_.standing(entity));
        if (members.size() == 1) continue;
        EntityId name = entity;
        Mass mass;
        for (const Carrier& member : members) {
            const Anchorage* anchorage = store_.anchorages.find(member.entity);
            name = std::min({name, member.entity, anchorage->state.structure});
            mass += member.kind.whole_mass.mass;
        }
        for (const Carrier& member : members) {
            AnchorageState state = store_.anchorages.state_of(member.entity);
            state.structure = name;
            state.structure_mass = mass;
            store_.anchorages.put(std::move(state));
            named.insert(member.entity);
        }
    }
}

void StructureBuilder::grant_reserves(std::span<const Carrier> members) {
    std::vector<StressedBody> bodies;
    const Dynamics& dynamics = store_.core.dynamics();
    for (const Carrier& member : members) {
        bodies.push_back({member.entity, member.body, dynamics.body(member.body).pose(),
                          member.kind.as_built(member.anchors, store_.anchorages.find(member.entity))});
    }
    const Carrier& first = members.front();
    const auto gravity = rounded_gravity(unrotate(dynamics.body(first.body).basis, store_.core.gravity()));
    std::vector<std::vector<Tuning>> reserves;
    if (!bodies.front().graph.sides().empty()) {
        reserves = solve_reserves(bodies, gravity);
    } else if (first.blueprint().has_bonds()) {
        if (known_reserves_.size() == kMostKnownReserves) known_reserves_.clear();
        const AssetId type = *store_.catalogue.type_of(*store_.def_of(first.entity));
        const auto [known, is_new] = known_reserves_.try_emplace(
            {type, hash_of(first.anchors, gravity, store_.anchorages.state_of(first.entity).footings)});
        if (is_new) known->second = solve_reserves(bodies, gravity).front();
        reserves = {known->second};
    }
    // One that is mended beside its fallen neighbours keeps what it needed to carry them.
    for (std::size_t index = 0; index < reserves.size(); ++index) {
        if (reserves[index].empty()) continue;
        AnchorageState state = store_.anchorages.state_of(members[index].entity);
        state.reserves.resize(reserves[index].size(), Tuning::one());
        std::ranges::transform(state.reserves, reserves[index], state.reserves.begin(), std::ranges::max);
        store_.anchorages.put(std::move(state));
    }
}

}  // namespace crumple::sim
