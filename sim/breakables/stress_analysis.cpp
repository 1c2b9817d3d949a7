#include "sim/breakables/stress_analysis.h"

#include <algorithm>
#include <numeric>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// Sets of groups that links join. The last set is the world's, and a set is named by its highest member.
class LinkedSets {
public:
    explicit LinkedSets(std::size_t groups) : above_(groups + 1) { std::iota(above_.begin(), above_.end(), 0U); }

    std::uint32_t world() const { return static_cast<std::uint32_t>(above_.size() - 1); }
    std::uint32_t find(GroupIndex group) {
        std::uint32_t at = group == kWorld ? world() : group;
        while (above_[at] != at) at = above_[at] = above_[above_[at]];
        return at;
    }
    void join(GroupIndex a, GroupIndex b) {
        const std::uint32_t first = find(a);
        const std::uint32_t second = find(b);
        above_[std::min(first, second)] = std::max(first, second);
    }

private:
    std::vector<std::uint32_t> above_;
};

// How a body's parts accelerate, less gravity. Their inertia is a load that balances all the others.
struct Quickening {
    Offset centre;
    Vec3<Wide<Acceleration::Dim>> linear;
    Vec3<Wide<Dimension<0, 0, -2>>> angular;

    Wrench inertia_of(const MassMoments& part) const {
        if (angular == decltype(angular){}) return {-linear * part.mass};
        const auto& spread = part.spread;
        const Vec3<Torque> along_arms{dot(spread[0], angular), dot(spread[1], angular), dot(spread[2], angular)};
        return {-(linear + cross(angular, wide(part.centre - centre))) * part.mass,
                along_arms - angular * (spread[0].x + spread[1].y + spread[2].z)};
    }
};

void add_load(Framework::Node& node, const Wrench& load, const Offset& point) {
    node.load.force += load.force;
    node.load.moment += load.moment;
    if (point != node.point) node.load.moment += cross(wide(point - node.point), load.force);
}

Quickening quickening_of(const Blueprint& blueprint, const StressCheck& check) {
    if (check.gravity) return {.linear = -wide(*check.gravity)};
    const MassProperties mass = blueprint.mass_of(check.groups);
    Framework::Node whole{mass.centre};
    for (const Bearing& bearing : check.bearings)
        add_load(whole, {bearing.force, bearing.moment}, blueprint.node(bearing.group).moments.centre);
    const Basis axes = basis_of(mass.axes);
    const Vec3<Torque> turning = unrotate(axes, whole.load.moment);
    return {mass.centre, whole.load.force / mass.mass,
            rotate(axes, decltype(Quickening::angular){turning.x / mass.inertia.x, turning.y / mass.inertia.y,
                                                       turning.z / mass.inertia.z})};
}

Length length_of(const Blueprint& blueprint, const Edge& edge, const Section& section) {
    const Offset far = edge.b == kWorld ? section.centre : blueprint.node(edge.b).moments.centre;
    const Offset span = far - blueprint.node(edge.a).moments.centre;
    // Pieces that meet askew are still joined through all that lies between their centres.
    return std::max(abs(dot(span, section.normal)), largest_component(span) / 2);
}

// Substances fail at much the same strain, so strength as built stands for stiffness. The two ends are in series.
Number modulus_of(const Blueprint& blueprint, const Edge& edge) {
    const auto strength_of = [&](GroupIndex group) {
        return blueprint.type().substances[blueprint.group(group).substance].resistance.strength / Pressure::of(1);
    };
    const Number a = strength_of(edge.a);
    if (edge.b == kWorld || blueprint.group(edge.a).substance == blueprint.group(edge.b).substance) return a;
    const Number b = strength_of(edge.b);
    return a * b * 2 / (a + b);
}

// Tension cracks the farthest fibre. Crushing spreads over the section first: a rectangle fails when n^2 + 2 m / 3 = 1,
// for its mean and bending stresses n and m over its strength, and `crushing` is the strength that solves this.
// Shear follows Mohr and Coulomb: pressure adds friction. A cohesion of sqrt(fc ft) / 2 and a coefficient of
// (fc - ft) / (2 sqrt(fc ft)) would make the worst slanted plane of a column slip just as the column is crushed. Cut
// faces scatter about that, so the cohesion is twice as much.
BondLoad load_of(EdgeIndex edge, const BondStress& stress, Pressure tensile, Tuning compression) {
    const Number root = square_root(wide(compression));
    const Pressure pressed = std::min(stress.normal, Pressure{});
    const Pressure friction = pressed * (compression - Tuning::one()) / (root * 2);
    const Pressure third = stress.bending / 3;
    const Pressure crushing = third + square_root(third * third + pressed * pressed);
    const std::array<Pressure, 3> as_tension{stress.bending + stress.normal, crushing / compression,
                                             (stress.shear + friction) / root};
    const auto* worst = std::ranges::max_element(as_tension);
    return {edge, *worst / tensile, static_cast<FailureMode>(worst - as_tension.data())};
}

}  // namespace

// M c / I, where the farthest fibre of a rectangle is at c = sqrt(3 I / A). The two ways of bending add as they do in
// an ellipse, since few sections have a corner where both are greatest.
BondStress stress_in(const Section& section, const Wrench& wrench) {
    const auto per_area = 1_number / section.area;
    const Force pull = dot(wrench.force, section.normal);
    const Torque twist = dot(wrench.moment, section.normal);
    const Torque easy = dot(wrench.moment, section.major_axis);
    const Torque hard = dot(wrench.moment, section.minor_axis());
    const Force bending = square_root((easy * easy / section.minor_spread + hard * hard / section.major_spread) * 3);
    const Force shear =
        square_root(dot(wrench.force, wrench.force) - pull * pull + twist * twist / section.minor_spread);
    return {pull * per_area, bending * per_area, shear * per_area};
}

StressCheck check_of(const SupportGraph& graph, const std::optional<Vec3<Acceleration>>& gravity) {
    StressCheck check{.groups = {graph.groups.begin(), graph.groups.end()}, .gravity = gravity};
    for (const GroupIndex group : graph.groups) {
        for (const EdgeIndex edge : graph.blueprint.node(group).edges) {
            if (graph.edge(edge).a == group && graph.holds(edge)) check.edges.push_back(edge);
        }
    }
    std::ranges::sort(check.edges);
    return check;
}

Tuning soundness_under_load(const SupportGraph& graph, EdgeIndex edge) {
    return std::max(graph.soundness(edge), 0.125_tuning);
}

Tuning factor_of(std::span<const EdgeFactor> factors, EdgeIndex edge) {
    const auto found = std::ranges::lower_bound(factors, edge, {}, &EdgeFactor::edge);
    return found != factors.end() && found->edge == edge ? found->factor : Tuning::one();
}

StressAnalysis::StressAnalysis(const Blueprint& blueprint, const StressCheck& check) {
    const auto first_solid =
        std::ranges::find_if(check.groups, [&](GroupIndex group) { return blueprint.node(group).is_solid(); });
    if (first_solid == check.groups.end()) return;
    LinkedSets sets(blueprint.size());
    for (const EdgeIndex index : check.edges) {
        const Edge& edge = blueprint.edges()[index];
        if (!edge.has_area()) sets.join(edge.a, edge.b);
    }
    // The loads on a loose body are in balance, so holding any one piece of it changes no force.
    if (!check.gravity) sets.join(*first_solid, kWorld);

    Framework framework;
    std::vector<std::uint32_t> nodes(blueprint.size() + 1, Framework::kGround);
    const auto load = [&](GroupIndex group, const Wrench& wrench) {
        const std::uint32_t set = sets.find(group);
        if (set == sets.world()) return;
        const Offset& centre = blueprint.node(group).moments.centre;
        if (nodes[set] == Framework::kGround) {
            nodes[set] = static_cast<std::uint32_t>(framework.nodes.size());
            framework.nodes.push_back({centre});
        }
        add_load(framework.nodes[nodes[set]], wrench, centre);
    };
    const Quickening quickening = quickening_of(blueprint, check);
    for (const GroupIndex group : check.groups) {
        if (blueprint.node(group).is_solid()) load(group, quickening.inertia_of(blueprint.node(group).moments));
    }
    for (const Bearing& bearing : check.bearings) load(bearing.group, {bearing.force, bearing.moment});

    framework.bonds.reserve(check.edges.size());
    for (const EdgeIndex index : check.edges) {
        const Edge& edge = blueprint.edges()[index];
        const std::uint32_t a = nodes[sets.find(edge.a)];
        const std::uint32_t b = nodes[sets.find(edge.b)];
        if (a == b) continue;
        const Section& section = blueprint.section(index);
        framework.bonds.push_back({a, b, section, length_of(blueprint, edge, section),
                                   modulus_of(blueprint, edge) / factor_of(check.stretches, index)});
        edges_.push_back(index);
    }
    if (!edges_.empty()) solver_.emplace(std::move(framework));
}

std::vector<BondLoad> StressAnalysis::loads(const SupportGraph& graph, Number least) const {
    CRUMPLE_ASSERT(is_done());
    std::vector<BondLoad> found;
    if (!solver_ || !solver_->is_solved()) return found;
    for (std::size_t bond = 0; bond < edges_.size(); ++bond) {
        const Edge& edge = graph.edge(edges_[bond]);
        const BondStress stress = stress_in(solver_->framework().bonds[bond].section, solver_->wrench_in(bond));
        const Resistance& resistance = graph.bearing_resistance_of(edge);
        const Pressure tensile = resistance.strength * edge.cohesion * graph.strength;
        const BondLoad load = load_of(edges_[bond], stress, tensile, resistance.compression);
        if (load.load >= least * soundness_under_load(graph, load.edge)) found.push_back(load);
    }
    return found;
}

}  // namespace crumple::sim
