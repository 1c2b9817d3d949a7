#include "sim/breakables/stress_verdict.h"

#include <algorithm>
#include <map>

#include "sim/math/sorting.h"

namespace crumple::sim {
namespace {

// A new crack starts only where the load is this near to the worst, or so great that nothing could relieve it.
constexpr Number kNearWorst = 0.7_number;
constexpr Number kHopelessLoad = 6_number;
// A bond that yields is softened by a little more than its overload, or the checks would never end.
constexpr Number kExtraYield = 1.25_number;

// The sides on which pieces have cracked in one verdict.
class Cracks {
public:
    explicit Cracks(const SupportGraph& graph) : graph_(graph) {}

    // Whether a crack beside the bond runs the same way.
    bool lead_to(EdgeIndex edge) const { return any_at(edge, 1); }
    // Whether one of its pieces has cracked on its far side, which takes the load off this one.
    bool relieve(EdgeIndex edge) const { return any_at(edge, -1); }

    void add(EdgeIndex index) {
        const Direction& normal = graph_.blueprint.section(index).normal;
        sides_.emplace(graph_.edge(index).a, normal);
        if (graph_.edge(index).b != kWorld) sides_.emplace(graph_.edge(index).b, -normal);
    }

private:
    bool any_at(EdgeIndex index, int sign) const {
        const Direction normal = graph_.blueprint.section(index).normal * sign;
        const auto faces = [&](GroupIndex group, const Direction& way) {
            const auto [first, last] = sides_.equal_range(group);
            return std::any_of(first, last, [&](const auto& side) { return dot(side.second, way) > 0.2_ratio; });
        };
        return faces(graph_.edge(index).a, normal) || faces(graph_.edge(index).b, -normal);
    }

    const SupportGraph& graph_;
    std::multimap<GroupIndex, Direction> sides_;
};

// The one of less mass, or of the weaker substance.
GroupIndex crushed_by(const SupportGraph& graph, const Edge& edge) {
    const auto frailty = [&](GroupIndex group) {
        return std::pair(graph.resistance_of(group).strength, graph.blueprint.node(group).moments.mass);
    };
    return edge.b != kWorld && frailty(edge.b) < frailty(edge.a) ? edge.b : edge.a;
}

// Returns whether the bond could stretch that far.
bool try_to_yield(std::vector<EdgeFactor>& stretches, const BondLoad& bond, Tuning ductility) {
    const Tuning before = factor_of(stretches, bond.edge);
    if (bond.load * before > wide(ductility)) return false;
    auto place = std::ranges::lower_bound(stretches, bond.edge, {}, &EdgeFactor::edge);
    if (place == stretches.end() || place->edge != bond.edge) place = stretches.insert(place, {bond.edge});
    place->factor = std::min(to<Tuning>(bond.load * before * kExtraYield), ductility);
    return true;
}

}  // namespace

Verdict verdict_on(const SupportGraph& graph, std::vector<BondLoad> loads, std::span<const EdgeFactor> reserves,
                   std::span<const EdgeFactor> stretches) {
    // Bonds may have gone while the check ran.
    std::erase_if(loads, [&](const BondLoad& bond) {
        return !graph.carries(graph.edge(bond.edge).a) || !graph.holds(bond.edge);
    });
    // A badly worn bond is overloaded by little, so it sets no standard for the rest.
    Number worst_when_new;
    for (BondLoad& bond : loads) {
        bond.load = bond.load / factor_of(reserves, bond.edge);
        worst_when_new = std::max(worst_when_new, bond.load);
        bond.load = bond.load / soundness_under_load(graph, bond.edge);
    }
    sort_by(loads, [](const BondLoad& bond) { return -bond.load; });

    Verdict verdict{.stretches = {stretches.begin(), stretches.end()}};
    if (!loads.empty()) verdict.worst = loads.front();
    Cracks cracks(graph);
    for (const BondLoad& bond : loads) {
        if (bond.load <= 1_number) break;
        const Edge& edge = graph.edge(bond.edge);
        if (try_to_yield(verdict.stretches, bond, graph.bearing_resistance_of(edge).ductility)) {
            verdict.has_yielded = true;
            continue;
        }
        const bool is_near_worst = bond.load >= std::min(worst_when_new * kNearWorst, kHopelessLoad);
        if (cracks.relieve(bond.edge) || !(is_near_worst || cracks.lead_to(bond.edge))) continue;
        cracks.add(bond.edge);
        verdict.broken.push_back(bond.edge);
        if (bond.mode != FailureMode::kCompression || !is_near_worst) continue;
        const GroupIndex crushed = crushed_by(graph, edge);
        for (const EdgeIndex other : edges_around(graph, {&crushed, 1})) {
            if (graph.edge(other).has_area()) verdict.broken.push_back(other);
        }
    }
    return verdict;
}

// The reserve rises from none at kNotableLoad to twice the load at the bond's strength, and stays at twice beyond it.
// A chip moves load to the bonds nearby, so each takes the greatest reserve of those on its two pieces.
std::vector<EdgeFactor> reserves_for(const Blueprint& blueprint, std::span<const BondLoad> loads) {
    std::vector<Tuning> of_groups(blueprint.size(), Tuning::one());
    for (const BondLoad& bond : loads) {
        const Tuning factor = to<Tuning>(std::min(bond.load * 2, bond.load * 4 - 2_number));
        for (const GroupIndex end : {blueprint.edges()[bond.edge].a, blueprint.edges()[bond.edge].b}) {
            if (end != kWorld) of_groups[end] = std::max(of_groups[end], factor);
        }
    }
    std::vector<EdgeFactor> reserves;
    for (EdgeIndex index = 0; index < blueprint.edges().size(); ++index) {
        const Edge& edge = blueprint.edges()[index];
        const Tuning factor = std::max(of_groups[edge.a], of_groups[edge.b == kWorld ? edge.a : edge.b]);
        if (factor > Tuning::one()) reserves.push_back({index, factor});
    }
    return reserves;
}

}  // namespace crumple::sim
