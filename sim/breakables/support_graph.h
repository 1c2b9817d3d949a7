// Fracture is three steps over an immutable Blueprint: work out damage (hold.h, radial.h, stress_verdict.h), apply it
// to an instance's wear, and split what has come apart.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/breakables/anchorage.h"
#include "sim/breakables/detail.h"
#include "sim/math/assert.h"

namespace crumple::sim {

/// The strength of what cannot break: beyond any hit, yet small enough to add up.
inline constexpr Impulse kUnbreakable = Impulse::scaled(1, 100);

struct EdgeDamage {
    EdgeIndex edge = 0;
    /// As a share of the edge's strength when new.
    Number share;
};

/// What holds one body of an instance together at this moment.
struct SupportGraph {
    const Blueprint& blueprint;
    /// Those that the body carries, in order.
    std::span<const GroupIndex> groups;
    Anchors anchors;
    /// For each of the type's substances, as tuned.
    std::span<const Resistance> resistances;
    /// For each edge, or empty if no edge within the body is worn.
    std::span<const Wear> wear;
    /// Scales every edge.
    Tuning strength = Tuning::one();
    /// Hits and blasts do not break the edges within one. Null at high detail.
    const Clusters* clusters = nullptr;
    /// Null for an instance that needs none.
    const Anchorage* anchorage = nullptr;

    bool is_junction(EdgeIndex index) const { return index >= blueprint.edges().size(); }
    const JunctionSide& side(EdgeIndex index) const {
        CRUMPLE_ASSERT(anchorage != nullptr && is_junction(index) &&
                       index - blueprint.edges().size() < anchorage->sides.size());
        return anchorage->sides[index - blueprint.edges().size()];
    }
    EdgeIndex index_of(const JunctionSide& side) const {
        return static_cast<EdgeIndex>(blueprint.edges().size()) +
               static_cast<EdgeIndex>(&side - anchorage->sides.data());
    }
    std::span<const JunctionSide> sides() const {
        return anchorage != nullptr ? anchorage->sides : std::span<const JunctionSide>{};
    }
    const Edge& edge(EdgeIndex index) const { return is_junction(index) ? side(index).edge : blueprint.edges()[index]; }
    /// Those that hits and blasts meet.
    std::span<const EdgeIndex> edges_of(GroupIndex group) const {
        const bool has_junction = anchorage != nullptr && !anchorage->edges.empty() && !anchorage->edges[group].empty();
        return has_junction ? anchorage->edges[group] : blueprint.node(group).edges;
    }
    /// Of an edge that has an area. For a footing it is the part that is on the ground.
    const Section& section(EdgeIndex index) const;
    const Resistance& resistance_of(GroupIndex group) const {
        CRUMPLE_ASSERT(blueprint.group(group).substance < resistances.size());
        return resistances[blueprint.group(group).substance];
    }
    /// That of the weaker end.
    const Resistance& resistance_of_edge(EdgeIndex index) const;
    /// That of the end that carries less of a lasting load.
    const Resistance& bearing_resistance_of(EdgeIndex index) const;

    bool carries(GroupIndex group) const;
    /// Of an edge of a group that the body carries.
    bool holds(EdgeIndex index) const;
    /// Whether a footing is on an anchored side and is not bare, broken or not.
    bool is_footed(EdgeIndex footing) const;
    /// Whether an edge that holds does so to the world itself. A root's link that is bare holds only to junctions.
    bool reaches_world(EdgeIndex index) const;
    bool can_break(const Edge& edge) const;
    /// The share of its strength that an edge has left.
    Tuning soundness(EdgeIndex index) const;
    /// The impulse that the edge held when it was new.
    Impulse full_strength(EdgeIndex index) const;
};

/// What an edge's wear comes to when it loses this share of its strength.
Wear worn_by(Wear wear, Number share);

/// The damage that breaks these edges.
std::vector<EdgeDamage> severing(std::span<const EdgeIndex> edges);

/// The edges that hold between these groups, which are in order, and everything else.
std::vector<EdgeIndex> edges_around(const SupportGraph& graph, std::span<const GroupIndex> groups);

/// What is left of a body once edges have broken. Every list is in order, and has a solid group.
struct Parts {
    /// All that still reaches the world or another instance, which may be nothing.
    std::vector<GroupIndex> anchored;
    /// Each is connected.
    std::vector<std::vector<GroupIndex>> loose;
};

Parts split(const SupportGraph& graph);

/// A building must not come loose whole and stand on as if untouched. If nearly all of one has, these edges hold the
/// pieces that it stood on, which are crushed. For anything else there are none.
std::vector<EdgeIndex> edges_to_unseat(const SupportGraph& graph, const Parts& parts);

/// The edges across the middle of a part that is too long to move as one body, or none if it is not.
std::vector<EdgeIndex> edges_to_shorten(const SupportGraph& graph, std::span<const GroupIndex> part);

}  // namespace crumple::sim
