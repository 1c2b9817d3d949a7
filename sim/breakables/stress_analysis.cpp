#include "sim/breakables/stress_analysis.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "sim/breakables/breakable_catalogue.h"
#include "sim/breakables/footings.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// Sets of the groups of all bodies that links join. The last set is the world's, and a set is named by its highest
// member.
class LinkedSets {
public:
    explicit LinkedSets(std::span<const StressedBody> bodies) {
        std::uint32_t count = 0;
        for (const StressedBody& body : bodies) {
            firsts_.push_back(count);
            count += static_cast<std::uint32_t>(body.graph.blueprint.size());
        }
        above_.resize(count + 1);
        std::iota(above_.begin(), above_.end(), 0U);
    }

    std::uint32_t world() const { return static_cast<std::uint32_t>(above_.size() - 1); }
    std::uint32_t find(std::size_t body, GroupIndex group) {
        std::uint32_t at = group == kWorld ? world() : firsts_[body] + group;
        while (above_[at] != at) at = above_[at] = above_[above_[at]];
        return at;
    }
    void join(std::size_t body, GroupIndex a, GroupIndex b) {
        const std::uint32_t first = find(body, a);
        const std::uint32_t second = find(body, b);
        above_[std::min(first, second)] = std::max(first, second);
    }

private:
    std::vector<std::uint32_t> firsts_;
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

Quickening quickening_of(const Blueprint& blueprint, const CheckedBody& check) {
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

// Substances fail at much the same strain, so strength as built stands for stiffness.
Number modulus_of(const Blueprint& blueprint, GroupIndex group) {
    return blueprint.type().substances[blueprint.group(group).substance].resistance.strength / Pressure::of(1);
}

// Gathers the bodies of a check into one framework, in the frame of the first.
class FrameworkBuilder {
public:
    FrameworkBuilder(std::span<const StressedBody> bodies, const StressCheck& check)
        : bodies_(bodies), check_(check), sets_(bodies), nodes_(sets_.world() + 1, Framework::kGround) {
        for (std::size_t body = 0; body < bodies.size(); ++body) {
            places_.emplace(bodies[body].entity, body);
            placements_.push_back(body == 0 ? Transform{}
                                            : placement_in(bodies[0].pose, bodies[body].pose).value_or(Transform{}));
            for (const EdgeIndex index : check.bodies[body].edges) {
                const Edge& edge = bodies[body].graph.edge(index);
                if (!edge.has_area()) sets_.join(body, edge.a, edge.b);
            }
        }
        for (std::size_t body = 0; body < bodies.size(); ++body) add_loads(body);
    }

    // Returns false for an edge that has both ends on one node.
    bool add_bond(std::size_t body, EdgeIndex index) {
        const SupportGraph& graph = bodies_[body].graph;
        const Edge& edge = graph.edge(index);
        if (!edge.has_area()) return false;
        std::size_t far_body = body;
        GroupIndex far_group = edge.b;
        Number far_modulus = modulus_of(graph.blueprint, edge.b == kWorld ? edge.a : edge.b);
        if (graph.is_junction(index)) {
            const JunctionSide& side = graph.side(index);
            far_modulus = modulus_of(side.other_kind->blueprint, side.other().group);
            if (const auto place = places_.find(side.other().entity); place != places_.end()) {
                far_body = place->second;
                far_group = side.other().group;
            }
        }
        const std::uint32_t a = nodes_[sets_.find(body, edge.a)];
        const std::uint32_t b = nodes_[sets_.find(far_body, far_group)];
        if (a == b) return false;
        const Section section = body == 0 ? graph.section(index) : transformed(graph.section(index), placements_[body]);
        const Offset span =
            (far_group == kWorld ? section.centre : centre_of(far_body, far_group)) - centre_of(body, edge.a);
        // Pieces that meet askew are still joined through all that lies between their centres.
        const Length length = std::max(abs(dot(span, section.normal)), largest_component(span) / 2);
        // The two ends are in series.
        const Number own = modulus_of(graph.blueprint, edge.a);
        const Number modulus = own == far_modulus ? own : own * far_modulus * 2 / (own + far_modulus);
        framework.bonds.push_back({a, b, section, length, modulus / factor_of(check_.bodies[body].stretches, index)});
        return true;
    }

    Framework framework;

private:
    Offset centre_of(std::size_t body, GroupIndex group) const {
        const Offset& centre = bodies_[body].graph.blueprint.node(group).moments.centre;
        return body == 0 ? centre : placements_[body].apply(centre);
    }

    void add_loads(std::size_t body) {
        const Blueprint& blueprint = bodies_[body].graph.blueprint;
        const CheckedBody& checked = check_.bodies[body];
        const auto is_solid = [&](GroupIndex group) { return blueprint.node(group).is_solid(); };
        const auto first_solid = std::ranges::find_if(checked.groups, is_solid);
        if (first_solid == checked.groups.end()) return;
        // The loads on a loose body are in balance, so holding any one piece of it changes no force.
        if (!check_.gravity) sets_.join(body, *first_solid, kWorld);
        const Quickening quickening =
            check_.gravity ? Quickening{.linear = -wide(*check_.gravity)} : quickening_of(blueprint, checked);
        for (const GroupIndex group : checked.groups) {
            if (is_solid(group)) load(body, group, quickening.inertia_of(blueprint.node(group).moments));
        }
        const Basis& basis = placements_[body].basis;
        for (const Bearing& bearing : checked.bearings)
            load(body, bearing.group, {rotate(basis, bearing.force), rotate(basis, bearing.moment)});
    }

    void load(std::size_t body, GroupIndex group, const Wrench& wrench) {
        const std::uint32_t set = sets_.find(body, group);
        if (set == sets_.world()) return;
        const Offset centre = centre_of(body, group);
        if (nodes_[set] == Framework::kGround) {
            nodes_[set] = static_cast<std::uint32_t>(framework.nodes.size());
            framework.nodes.push_back({centre});
        }
        add_load(framework.nodes[nodes_[set]], wrench, centre);
    }

    std::span<const StressedBody> bodies_;
    const StressCheck& check_;
    LinkedSets sets_;
    std::vector<std::uint32_t> nodes_;
    std::map<EntityId, std::size_t> places_;
    std::vector<Transform> placements_;
};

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
    const Pressure* worst = std::to_address(std::ranges::max_element(as_tension));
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

StressCheck check_of(std::span<const StressedBody> bodies, const std::optional<Vec3<Acceleration>>& gravity) {
    std::set<EntityId> entities;
    for (const StressedBody& body : bodies) entities.insert(body.entity);
    StressCheck check{.gravity = gravity};
    for (const auto& [entity, body, pose, graph] : bodies) {
        CheckedBody& checked = check.bodies.emplace_back(CheckedBody{body, {graph.groups.begin(), graph.groups.end()}});
        const auto edges = static_cast<EdgeIndex>(graph.blueprint.edges().size());
        for (const GroupIndex group : graph.groups) {
            for (const EdgeIndex index : graph.blueprint.node(group).edges) {
                const Edge& edge = graph.blueprint.edges()[index];
                if (edge.a == group && graph.holds(index) && (edge.b != kWorld || graph.reaches_world(index)))
                    checked.edges.push_back(index);
            }
        }
        std::ranges::sort(checked.edges);
        for (EdgeIndex index = edges; gravity && index < edges + graph.sides().size(); ++index) {
            const JunctionSide& side = graph.side(index);
            if (side.holds() && (side.is_first || !entities.contains(side.other().entity)))
                checked.edges.push_back(index);
        }
    }
    return check;
}

Tuning soundness_under_load(const SupportGraph& graph, EdgeIndex edge) {
    return std::max(graph.soundness(edge), 0.125_tuning);
}

Tuning factor_of(std::span<const EdgeFactor> factors, EdgeIndex edge) {
    const auto found = std::ranges::lower_bound(factors, edge, {}, &EdgeFactor::edge);
    return found != factors.end() && found->edge == edge ? found->factor : Tuning::one();
}

StressAnalysis::StressAnalysis(std::span<const StressedBody> bodies, const StressCheck& check) {
    CRUMPLE_ASSERT(bodies.size() == check.bodies.size() && (check.gravity || bodies.size() == 1));
    FrameworkBuilder builder(bodies, check);
    for (std::size_t body = 0; body < bodies.size(); ++body) {
        for (const EdgeIndex edge : check.bodies[body].edges) {
            if (builder.add_bond(body, edge)) edges_.push_back(edge);
        }
        starts_.push_back(edges_.size());
    }
    if (!edges_.empty()) solver_.emplace(std::move(builder.framework));
}

std::vector<BondLoad> StressAnalysis::loads(std::size_t body, const SupportGraph& graph, Number least) const {
    CRUMPLE_ASSERT(is_done());
    std::vector<BondLoad> found;
    if (!solver_ || !solver_->is_solved()) return found;
    for (std::size_t bond = starts_[body]; bond < starts_[body + 1]; ++bond) {
        const Edge& edge = graph.edge(edges_[bond]);
        const BondStress stress = stress_in(solver_->framework().bonds[bond].section, solver_->wrench_in(bond));
        const Resistance& resistance = graph.bearing_resistance_of(edges_[bond]);
        const Pressure tensile = resistance.strength * edge.cohesion * graph.strength;
        const BondLoad load = load_of(edges_[bond], stress, tensile, resistance.compression);
        if (load.load >= least * soundness_under_load(graph, load.edge)) found.push_back(load);
    }
    return found;
}

}  // namespace crumple::sim
