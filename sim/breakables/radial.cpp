#include "sim/breakables/radial.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// `share_of(edge)` is asked once for each edge that holds. Less than the threshold does nothing.
template <class ShareOf>
std::vector<EdgeDamage> damage_to(const SupportGraph& graph, const ShareOf& share_of) {
    std::vector<EdgeDamage> damage;
    for (const GroupIndex group : graph.groups) {
        for (const EdgeIndex index : graph.edges_of(group)) {
            const Edge& edge = graph.edge(index);
            if (edge.a != group || !graph.holds(index) || !graph.can_break(edge)) continue;
            const Number share = share_of(index, edge);
            if (share > wide(graph.resistance_of_edge(index).wear_threshold)) damage.push_back({index, share});
        }
    }
    return damage;
}

}  // namespace

Number Falloff::at(const Offset& point) const {
    CRUMPLE_ASSERT(inner_radius >= Length{} && inner_radius <= outer_radius);
    if (largest_component(point - centre) > outer_radius) return {};
    const Length distance = length(point - centre);
    if (distance <= inner_radius) return Number::of(1);
    return distance < outer_radius ? (outer_radius - distance) / (outer_radius - inner_radius) : Number{};
}

Impulse blast_on(const Node& node, const Falloff& falloff, ImpulsePerArea impulse) {
    const Vec3<Wide<Metres>> size = wide(node.bounds.size());
    const Direction towards = direction_of(node.bounds.centre() - falloff.centre);
    const Vec3<Area> sides{size.y * size.z, size.z * size.x, size.x * size.y};
    const Area outline = towards == Direction{} ? largest_component(sides)
                                                : dot(sides, Direction{abs(towards.x), abs(towards.y), abs(towards.z)});
    return impulse * std::min(outline, wide(falloff.outer_radius) * falloff.outer_radius * 3) * falloff.at(node.bounds);
}

std::vector<EdgeDamage> blast_damage(const SupportGraph& graph, const Falloff& falloff, ImpulsePerArea impulse,
                                     Source source) {
    const Blueprint& blueprint = graph.blueprint;
    // A blast that goes off in or on a piece reaches all of its bonds, however large the piece is.
    const auto through = [&](GroupIndex group) {
        if (group == kWorld) return Number{};
        const Node& node = blueprint.node(group);
        const bool touches = node.bounds.inflated(falloff.inner_radius / 2).contains({falloff.centre, falloff.centre});
        return touches ? Number::of(1) : falloff.at(node.moments.centre);
    };
    return damage_to(graph, [&](EdgeIndex index, const Edge& edge) {
        const Impulse felt = edge.has_area() ? impulse * edge.area *
                                                   std::max({falloff.at(edge.centre), through(edge.a), through(edge.b)})
                                             : blast_on(blueprint.node(edge.a), falloff, impulse);
        const GroupIndex other = edge.kind == Edge::Kind::kBond ? edge.b : edge.a;
        const Tuning scale =
            std::max(blueprint.group(edge.a).scale_of(source), blueprint.group(other).scale_of(source));
        return felt * scale / graph.full_strength(index);
    });
}

std::vector<EdgeDamage> crack_damage(const SupportGraph& graph, const Falloff& falloff, Number share) {
    return damage_to(graph, [&](EdgeIndex, const Edge& edge) {
        return edge.has_area() ? share * falloff.at(edge.centre) / edge.cohesion : Number{};
    });
}

}  // namespace crumple::sim
