#include "sim/breakables/anchorage.h"

#include <algorithm>
#include <tuple>

#include "sim/math/assert.h"
#include "sim/math/hash.h"
#include "sim/math/sorting.h"

namespace crumple::sim {
namespace {

bool says_anything(const AnchorageState& state) { return state != AnchorageState{state.entity}; }

std::uint64_t hash_of_state(const AnchorageState& state) { return says_anything(state) ? hash_of(state) : 0; }

}  // namespace

const PartialFooting* Anchorage::footing(EdgeIndex edge) const {
    const auto found = std::ranges::lower_bound(state.footings, edge, {}, &PartialFooting::edge);
    return found != state.footings.end() && found->edge == edge ? &*found : nullptr;
}

std::span<const JunctionSide> Anchorage::sides_of(GroupIndex group) const {
    const auto before = [group](const JunctionSide& side) { return side.edge.a < group; };
    const auto first = std::ranges::partition_point(sides, before);
    return {first, std::find_if(first, sides.end(), [group](const JunctionSide& side) { return side.edge.a > group; })};
}

AnchorageState Anchorages::state_of(EntityId entity) const {
    const Anchorage* anchorage = find(entity);
    return anchorage != nullptr ? anchorage->state : AnchorageState{entity};
}

Anchorage& Anchorages::open(EntityId entity) { return anchorages_.open(entity, Anchorage{{entity}}); }

void Anchorages::close_if_empty(EntityId entity) {
    const Anchorage* anchorage = find(entity);
    if (anchorage != nullptr && anchorage->sides.empty() && !says_anything(anchorage->state)) anchorages_.erase(entity);
}

void Anchorages::put(AnchorageState state) {
    const EntityId entity = state.entity;
    Anchorage& anchorage = open(entity);
    hash_ += hash_of_state(state) - hash_of_state(anchorage.state);
    anchorage.state = std::move(state);
    close_if_empty(entity);
}

void Anchorages::add(const Junction& junction, const BreakableKind& first, const BreakableKind& second) {
    CRUMPLE_ASSERT(junction.ends[0].entity != junction.ends[1].entity);
    const auto shared = std::make_shared<Junction>(junction);
    for (const bool is_first : {true, false}) {
        const auto& [entity, group, section] = junction.ends[is_first ? 0 : 1];
        const Edge edge{Edge::Kind::kJunction, group,          kWorld,        section.area,
                        Tuning::one(),         section.normal, section.centre};
        open(entity).sides.push_back({edge, shared, is_first, is_first ? &second : &first});
    }
    hash_ += hash_of(junction);
}

void Anchorages::number(EntityId entity, const Blueprint& blueprint) {
    if (find(entity) == nullptr) return;
    Anchorage& anchorage = anchorages_.at(entity);
    sort_by(anchorage.sides,
            [](const JunctionSide& side) { return std::tuple(side.edge.a, side.other().entity, side.other().group); });
    anchorage.edges.clear();
    if (anchorage.sides.empty() || blueprint.root_link() != kNoEdge) return;
    anchorage.edges.resize(blueprint.size());
    auto index = static_cast<EdgeIndex>(blueprint.edges().size());
    for (const JunctionSide& side : anchorage.sides) {
        std::vector<EdgeIndex>& edges = anchorage.edges[side.edge.a];
        if (edges.empty()) edges = blueprint.node(side.edge.a).edges;
        edges.push_back(index++);
    }
}

std::vector<EntityId> Anchorages::unjoin(EntityId entity) {
    std::vector<EntityId> others;
    if (find(entity) == nullptr) return others;
    Anchorage& anchorage = open(entity);
    for (const JunctionSide& side : std::exchange(anchorage.sides, {})) {
        hash_ -= hash_of(*side.junction);
        others.push_back(side.other().entity);
    }
    anchorage.edges.clear();
    close_if_empty(entity);
    std::ranges::sort(others);
    others.erase(std::unique(others.begin(), others.end()), others.end());
    for (const EntityId other : others) {
        std::erase_if(open(other).sides, [entity](const JunctionSide& side) { return side.other().entity == entity; });
        close_if_empty(other);
    }
    return others;
}

void Anchorages::change(const JunctionSide& side, Wear wear, Tuning stretch) {
    Junction& junction = *side.junction;
    hash_ -= hash_of(junction);
    junction.wear = wear;
    junction.stretch = stretch;
    hash_ += hash_of(junction);
}

void Anchorages::check_invariants() const {
    std::uint64_t sum = 0;
    for (const auto& [entity, anchorage] : anchorages_) {
        sum += hash_of_state(anchorage.state);
        for (const JunctionSide& side : anchorage.sides) {
            CRUMPLE_INVARIANT(side.own().entity == entity && side.junction.use_count() == 2,
                              "a junction is not known to both of its instances");
            if (side.is_first) sum += hash_of(*side.junction);
        }
    }
    CRUMPLE_INVARIANT(sum == hash_, "the sum of the anchorages' hashes is out of date");
}

void Anchorages::save(BreakablesState& state) const {
    state.has_anchorages = true;
    for (const auto& [entity, anchorage] : anchorages_) {
        if (says_anything(anchorage.state)) state.anchorages.push_back(anchorage.state);
        for (const JunctionSide& side : anchorage.sides) {
            if (side.is_first) state.junctions.push_back(*side.junction);
        }
    }
}

}  // namespace crumple::sim
