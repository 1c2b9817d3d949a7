#include "sim/breakables/support_graph.h"

#include <algorithm>

#include "sim/breakables/breakable_catalogue.h"
#include "sim/math/assert.h"
#include "sim/math/limits.h"
#include "sim/math/sorting.h"

namespace crumple::sim {

namespace {

const Resistance& far_resistance_of(const SupportGraph& graph, EdgeIndex index) {
    if (graph.is_junction(index)) {
        const JunctionSide& side = graph.side(index);
        return side.other_kind->resistances[side.other_kind->blueprint.group(side.other().group).substance];
    }
    const Edge& edge = graph.edge(index);
    return graph.resistance_of(edge.b == kWorld ? edge.a : edge.b);
}

bool is_bare(const Anchorage* anchorage, EdgeIndex edge) {
    const PartialFooting* footing = anchorage != nullptr ? anchorage->footing(edge) : nullptr;
    return footing != nullptr && !footing->section;
}

}  // namespace

const Section& SupportGraph::section(EdgeIndex index) const {
    if (is_junction(index)) return side(index).own().section;
    const PartialFooting* footing =
        anchorage != nullptr && edge(index).b == kWorld ? anchorage->footing(index) : nullptr;
    return footing != nullptr && footing->section ? *footing->section : blueprint.section(index);
}

const Resistance& SupportGraph::resistance_of_edge(EdgeIndex index) const {
    const Resistance& own = resistance_of(edge(index).a);
    const Resistance& other = far_resistance_of(*this, index);
    return other.toughness < own.toughness ? other : own;
}

const Resistance& SupportGraph::bearing_resistance_of(EdgeIndex index) const {
    const Resistance& own = resistance_of(edge(index).a);
    const Resistance& other = far_resistance_of(*this, index);
    return other.strength < own.strength ? other : own;
}

bool SupportGraph::carries(GroupIndex group) const { return std::ranges::binary_search(groups, group); }

bool SupportGraph::holds(EdgeIndex index) const {
    CRUMPLE_ASSERT(wear.empty() || wear.size() == blueprint.edges().size());
    if (is_junction(index)) return side(index).holds();
    if (!wear.empty() && wear[index] == kBroken) return false;
    const Edge& found = blueprint.edges()[index];
    if (found.b != kWorld) return !wear.empty() || (carries(found.a) && carries(found.b));
    return found.kind == Edge::Kind::kLink ? anchors.any() : is_footed(index);
}

bool SupportGraph::is_footed(EdgeIndex footing) const {
    const Direction& normal = edge(footing).normal;
    const int axis = normal.x != Ratio{} ? 0 : normal.y != Ratio{} ? 1 : 2;
    return anchors.on(axis, normal[axis] > Ratio{}) && !is_bare(anchorage, footing);
}

bool SupportGraph::reaches_world(EdgeIndex index) const {
    return !is_junction(index) && edge(index).b == kWorld && !is_bare(anchorage, index);
}

bool SupportGraph::can_break(const Edge& edge) const {
    return edge.kind != Edge::Kind::kWeld && (clusters == nullptr || !clusters->joins(edge));
}

Tuning SupportGraph::soundness(EdgeIndex index) const {
    if (wear.empty()) return Tuning::one();
    return Tuning::one() - Tuning{is_junction(index) ? side(index).junction->wear : wear[index]};
}

Impulse SupportGraph::full_strength(EdgeIndex index) const {
    const Edge& found = edge(index);
    if (!can_break(found)) return kUnbreakable;
    if (found.has_area()) return resistance_of_edge(index).toughness * found.area * found.cohesion * strength;
    const Group& group = blueprint.group(found.a);
    return (group.hinge ? group.hinge->latch : group.strength) * strength;
}

Wear worn_by(Wear wear, Number share) {
    const int added = std::clamp(to<Tuning>(share), Tuning{}, Tuning::one()).raw;
    return static_cast<Wear>(std::min(wear + added, int{kBroken}));
}

std::vector<EdgeDamage> severing(std::span<const EdgeIndex> edges) {
    std::vector<EdgeDamage> damage;
    damage.reserve(edges.size());
    for (const EdgeIndex edge : edges) damage.push_back({edge, Number::of(1)});
    return damage;
}

std::vector<EdgeIndex> edges_around(const SupportGraph& graph, std::span<const GroupIndex> groups) {
    CRUMPLE_ASSERT(std::is_sorted(groups.begin(), groups.end()));
    std::vector<EdgeIndex> edges;
    for (const GroupIndex group : groups) {
        for (const EdgeIndex edge : graph.edges_of(group)) {
            if (graph.holds(edge) && !std::ranges::binary_search(groups, graph.edge(edge).other(group))) {
                edges.push_back(edge);
            }
        }
    }
    return edges;
}

Parts split(const SupportGraph& graph) {
    const Blueprint& blueprint = graph.blueprint;
    Parts parts;
    std::vector<bool> reached(blueprint.size());
    for (const GroupIndex start : graph.groups) {
        if (reached[start] || !blueprint.node(start).is_solid()) continue;
        std::vector<GroupIndex> part{start};
        reached[start] = true;
        bool anchored = false;
        for (std::size_t at = 0; at < part.size(); ++at) {
            for (const EdgeIndex edge : graph.edges_of(part[at])) {
                if (!graph.holds(edge)) continue;
                const GroupIndex other = graph.edge(edge).other(part[at]);
                anchored = anchored || other == kWorld;
                if (other == kWorld || reached[other]) continue;
                CRUMPLE_ASSERT(graph.carries(other));
                reached[other] = true;
                part.push_back(other);
            }
        }
        if (anchored) {
            parts.anchored.insert(parts.anchored.end(), part.begin(), part.end());
        } else {
            std::ranges::sort(part);
            parts.loose.push_back(std::move(part));
        }
    }
    std::ranges::sort(parts.anchored);
    return parts;
}

std::vector<EdgeIndex> edges_to_unseat(const SupportGraph& graph, const Parts& parts) {
    constexpr std::size_t kFewestInABuilding = 100;
    std::vector<EdgeIndex> edges;
    for (const std::vector<GroupIndex>& part : parts.loose) {
        if (part.size() < kFewestInABuilding || part.size() * 4 < graph.groups.size() * 3) continue;
        for (const GroupIndex group : part) {
            const std::vector<EdgeIndex>& own = graph.blueprint.node(group).edges;
            const bool was_footed = std::ranges::any_of(own, [&](EdgeIndex index) {
                return graph.edge(index).kind == Edge::Kind::kFooting && graph.is_footed(index);
            });
            if (!was_footed) continue;
            std::ranges::copy_if(own, std::back_inserter(edges),
                                 [&](EdgeIndex index) { return graph.edge(index).kind == Edge::Kind::kBond; });
        }
    }
    return edges;
}

std::vector<EdgeIndex> edges_to_shorten(const SupportGraph& graph, std::span<const GroupIndex> part) {
    const Offset size = graph.blueprint.bounds_of(part).size();
    const Length longest = largest_component(size);
    if (longest <= limits::kMaxMovingSize) return {};
    const int axis = size.x == longest ? 0 : size.y == longest ? 1 : 2;
    std::vector<GroupIndex> half(part.begin(), part.end());
    sort_by(half, [&](GroupIndex group) { return graph.blueprint.node(group).moments.centre[axis]; });
    CRUMPLE_ASSERT(half.size() >= 2);
    half.resize(half.size() / 2);
    std::ranges::sort(half);
    return edges_around(graph, half);
}

}  // namespace crumple::sim
