#include "sim/breakables/structures.h"

#include <algorithm>
#include <utility>

#include "sim/breakables/breakable_edit.h"
#include "sim/breakables/footings.h"

namespace crumple::sim {
namespace {

constexpr std::size_t kMostGroupsInACheck = 16'384;
// From the first instance to any other, so that the arms between them stay in range.
constexpr Length kWidestStructure = 2'000_m;

// Searches from group to group for an edge that reaches the world.
class GroundSearch {
public:
    explicit GroundSearch(const BreakableStore& store) : store_(store) {}

    void search_from(EntityId entity) {
        Visited* start = visit(entity);
        if (start == nullptr) return;
        for (const GroupIndex group : start->carrier.record.pieces) {
            if (start->marks[group] == Mark::kUnknown && start->carrier.blueprint().node(group).is_solid() &&
                !start->carrier.holds_back(group))
                spread_from(*start, group);
        }
    }

    std::map<EntityId, std::vector<GroupIndex>> floating() const {
        std::map<EntityId, std::vector<GroupIndex>> found;
        for (const auto& [entity, visited] : visited_) {
            for (const GroupIndex group : visited.carrier.record.pieces) {
                if (visited.marks[group] == Mark::kFloating) found[entity].push_back(group);
            }
        }
        return found;
    }

private:
    enum class Mark : std::uint8_t { kUnknown, kFloating, kHeld };

    struct Visited {
        Carrier carrier;
        SupportGraph graph;
        std::vector<Mark> marks;
    };

    // Null for one that cannot fall.
    Visited* visit(EntityId entity) {
        if (const auto known = visited_.find(entity); known != visited_.end()) return &known->second;
        const std::optional<Carrier> carrier = store_.standing(entity);
        if (!carrier || !carrier->can_break()) return nullptr;
        const Visited fresh{*carrier, store_.graph_of(*carrier), std::vector<Mark>(carrier->blueprint().size())};
        return &visited_.emplace(entity, fresh).first->second;
    }

    // Returns whether the group is known to be held.
    bool reach(Visited* instance, GroupIndex group) {
        if (instance == nullptr || instance->marks[group] == Mark::kHeld) return true;
        if (std::exchange(instance->marks[group], Mark::kFloating) == Mark::kUnknown)
            reached_.emplace_back(instance, group);
        return false;
    }

    // Returns whether it has found the ground.
    bool reach_around(Visited& instance, GroupIndex group) {
        const SupportGraph& graph = instance.graph;
        for (const EdgeIndex index : graph.blueprint.node(group).edges) {
            if (!graph.holds(index)) continue;
            const GroupIndex other = graph.edge(index).other(group);
            if (other == kWorld ? graph.reaches_world(index) : reach(&instance, other)) return true;
        }
        return graph.anchorage != nullptr &&
               std::ranges::any_of(graph.anchorage->sides_of(group), [&](const JunctionSide& side) {
                   return side.holds() && reach(visit(side.other().entity), side.other().group);
               });
    }

    void spread_from(Visited& start, GroupIndex first) {
        reached_.clear();
        bool is_held = reach(&start, first);
        for (std::size_t next = 0; next < reached_.size() && !is_held; ++next)
            is_held = reach_around(*reached_[next].first, reached_[next].second);
        if (!is_held) return;
        for (const auto& [instance, group] : reached_) instance->marks[group] = Mark::kHeld;
    }

    const BreakableStore& store_;
    std::map<EntityId, Visited> visited_;
    std::vector<std::pair<Visited*, GroupIndex>> reached_;
};

void let_fall(BreakableStore& store, EntityId entity, std::span<const GroupIndex> groups) {
    const std::optional<Carrier> carrier = store.standing(entity);
    if (!carrier) return;
    const SupportGraph graph = store.graph_of(*carrier);
    for (const JunctionSide& side : graph.sides()) {
        if (!side.holds() || !std::ranges::binary_search(groups, side.edge.a)) continue;
        // One that is ductile tears, so that its bars keep a frame together as it falls.
        store.anchorages.change(side, side.junction->wear, graph.bearing_resistance_of(graph.index_of(side)).ductility);
        store.wear_junction(side, 1_number);
    }
    BreakableEdit edit(store, *carrier, {"load"});
    edit.overfill_pool();
    const EdgeIndex link = carrier->blueprint().root_link();
    if (link != kNoEdge && groups.front() == 0) edit.wear(severing({&link, 1}));
    edit.split_again();
    edit.commit();
}

}  // namespace

std::vector<Carrier> structure_around(const BreakableStore& store, const Carrier& first,
                                      const std::function<bool(EntityId)>& admits) {
    const Dynamics& dynamics = store.core.dynamics();
    std::vector<Carrier> members{first};
    std::set<EntityId> seen{first.entity};
    std::size_t groups = first.record.pieces.size();
    for (std::size_t next = 0; next < members.size(); ++next) {
        const Anchorage* anchorage = store.anchorages.find(members[next].entity);
        if (anchorage == nullptr) continue;
        for (const JunctionSide& side : anchorage->sides) {
            const EntityId entity = side.other().entity;
            if (!side.holds() || !seen.insert(entity).second || (admits && !admits(entity))) continue;
            const std::optional<Carrier> other = store.standing(entity);
            if (!other || !other->can_break() || groups + other->record.pieces.size() > kMostGroupsInACheck) continue;
            const Offset away = offset_between(dynamics.body(first.body).origin, dynamics.body(other->body).origin);
            if (largest_component(away) > kWidestStructure) continue;
            groups += other->record.pieces.size();
            members.push_back(*other);
        }
    }
    return members;
}

std::map<EntityId, std::vector<GroupIndex>> floating_groups(const BreakableStore& store,
                                                            const std::set<EntityId>& entities) {
    GroundSearch search(store);
    for (const EntityId entity : entities) search.search_from(entity);
    return search.floating();
}

void settle_structures(BreakableStore& store) {
    StructureChanges& changes = store.changes;
    while (!changes.lost_supports.empty() || !changes.undermined.empty()) {
        release_footings(store);
        const std::set<EntityId> undermined = std::exchange(changes.undermined, {});
        changes.strained.insert(undermined.begin(), undermined.end());
        for (const auto& [entity, groups] : floating_groups(store, undermined)) let_fall(store, entity, groups);
    }
}

}  // namespace crumple::sim
