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
        const Direction& normal = graph_.section(index).normal;
        sides_.emplace(graph_.edge(index).a, normal);
        if (graph_.edge(index).b != kWorld) sides_.emplace(graph_.edge(index).b, -normal);
    }

private:
    bool any_at(EdgeIndex index, int sign) const {
        const Direction normal = graph_.section(index).normal * sign;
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

// A chip moves load to the bonds nearby, so each takes the greater reserve of its two pieces.
Tuning reserve_of(const SupportGraph& graph, const Edge& edge) {
    if (graph.anchorage == nullptr || graph.anchorage->state.reserves.empty()) return Tuning::one();
    const std::vector<Tuning>& reserves = graph.anchorage->state.reserves;
    return std::max(reserves[edge.a], reserves[edge.b == kWorld ? edge.a : edge.b]);
}

}  // namespace

std::vector<BondLoad> loads_that_count(const SupportGraph& graph, std::vector<BondLoad> loads) {
    std::erase_if(loads, [&](const BondLoad& bond) {
        return !graph.carries(graph.edge(bond.edge).a) || !graph.holds(bond.edge);
    });
    for (BondLoad& bond : loads) bond.load = bond.load / reserve_of(graph, graph.edge(bond.edge));
    return loads;
}

Verdict verdict_on(const SupportGraph& graph, std::vector<BondLoad> loads, Number worst,
                   std::span<const EdgeFactor> stretches) {
    for (BondLoad& bond : loads) bond.load = bond.load / soundness_under_load(graph, bond.edge);
    sort_by(loads, [](const BondLoad& bond) { return -bond.load; });

    Verdict verdict;
    if (!loads.empty()) verdict.worst = loads.front();
    Cracks cracks(graph);
    for (const BondLoad& bond : loads) {
        if (bond.load <= 1_number) break;
        const Tuning ductility = graph.bearing_resistance_of(bond.edge).ductility;
        const Number stretch = bond.load * factor_of(stretches, bond.edge);
        if (stretch <= wide(ductility)) {
            verdict.stretches.push_back({bond.edge, std::min(to<Tuning>(stretch * kExtraYield), ductility)});
            continue;
        }
        const bool is_near_worst = bond.load >= std::min(worst * kNearWorst, kHopelessLoad);
        if (cracks.relieve(bond.edge) || !(is_near_worst || cracks.lead_to(bond.edge))) continue;
        cracks.add(bond.edge);
        verdict.broken.push_back(bond.edge);
        if (ductility > Tuning::one()) verdict.stretches.push_back({bond.edge, ductility});
        if (bond.mode != FailureMode::kCompression || !is_near_worst) continue;
        const GroupIndex crushed = crushed_by(graph, graph.edge(bond.edge));
        for (const EdgeIndex other : edges_around(graph, {&crushed, 1})) {
            if (graph.edge(other).has_area()) verdict.broken.push_back(other);
        }
    }
    return verdict;
}

// It rises from none at kNotableLoad to twice the load at the bond's strength, and stays at twice beyond it.
Tuning reserve_for(Number load) { return to<Tuning>(std::min(load * 2, load * 4 - 2_number)); }

}  // namespace crumple::sim
