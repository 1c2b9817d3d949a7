#include "sim/breakables/fabric.h"

#include <algorithm>

namespace crumple::sim {

const Resistance& Fabric::resistance_of(const Edge& edge) const {
    const Resistance& own = resistance_of(edge.a);
    if (edge.b == kWorld) return own;
    const Resistance& other = resistance_of(edge.b);
    return other.toughness < own.toughness ? other : own;
}

bool Fabric::carries(GroupIndex group) const { return std::ranges::binary_search(groups, group); }

bool Fabric::holds(EdgeIndex index) const {
    if (!wear.empty() && wear[index] == kBroken) return false;
    const Edge& found = edge(index);
    if (found.b != kWorld) return !wear.empty() || (carries(found.a) && carries(found.b));
    if (found.kind == Edge::Kind::kLink) return anchors.any();
    const int axis = found.normal.x != Ratio{} ? 0 : found.normal.y != Ratio{} ? 1 : 2;
    return anchors.on(axis, found.normal[axis] > Ratio{});
}

bool Fabric::can_break(const Edge& edge) const {
    return edge.kind != Edge::Kind::kWeld && (clusters == nullptr || !clusters->joins(edge));
}

Tuning Fabric::soundness(EdgeIndex index) const { return Tuning::one() - Tuning{wear.empty() ? 0 : wear[index]}; }

Impulse Fabric::full_strength(EdgeIndex index) const {
    const Edge& found = edge(index);
    if (!can_break(found)) return kUnbreakable;
    if (found.has_area()) return resistance_of(found).toughness * found.area * found.cohesion * strength;
    const Group& group = blueprint.group(found.a);
    return (group.hinge ? group.hinge->latch : group.strength) * strength;
}

bool apply_damage(std::span<const EdgeDamage> damage, std::span<Wear> wear) {
    bool broke = false;
    for (const auto& [edge, share] : damage) {
        if (wear[edge] == kBroken) continue;
        const int added = std::clamp(to<Tuning>(share), Tuning{}, Tuning::one()).raw;
        wear[edge] = static_cast<Wear>(std::min(wear[edge] + added, int{kBroken}));
        broke = broke || wear[edge] == kBroken;
    }
    return broke;
}

std::vector<EdgeDamage> severing(std::span<const EdgeIndex> edges) {
    std::vector<EdgeDamage> damage;
    damage.reserve(edges.size());
    for (const EdgeIndex edge : edges) damage.push_back({edge, Number::of(1)});
    return damage;
}

std::vector<EdgeIndex> edges_around(const Fabric& fabric, std::span<const GroupIndex> groups) {
    std::vector<EdgeIndex> edges;
    for (const GroupIndex group : groups) {
        for (const EdgeIndex edge : fabric.blueprint.node(group).edges) {
            if (fabric.holds(edge) && !std::ranges::binary_search(groups, fabric.edge(edge).other(group))) {
                edges.push_back(edge);
            }
        }
    }
    return edges;
}

}  // namespace crumple::sim
