#include "sim/breakables/load.h"

#include <algorithm>
#include <numeric>
#include <queue>
#include <ranges>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

using Arm = Vec3<Wide<Metres>>;
using AreaMoment = Wide<Dimension<0, 4, 0>>;

// Sums over a set of groups, and over the edges that it hangs on.
struct SectionSums {
    Mass mass;
    Vec3<Wide<Dimension<1, 1, 0>>> mass_moment;
    int bonds = 0;
    int links = 0;
    Area area;
    Vec3<Volume> area_moment;
    // The integral of r r^T dA, by rows.
    std::array<Vec3<AreaMoment>, 3> spread{};
    // The area that faces down, less that which faces up.
    Area bearing;
    Force tensile;
    Force compressive;

    void operator+=(const SectionSums& other) {
        mass += other.mass;
        mass_moment += other.mass_moment;
        bonds += other.bonds;
        links += other.links;
        area += other.area;
        area_moment += other.area_moment;
        for (int row = 0; row < 3; ++row) spread[row] += other.spread[row];
        bearing += other.bearing;
        tensile += other.tensile;
        compressive += other.compressive;
    }

    // With a sign of -1, takes away an edge that was added from the same end.
    void add_edge(const SupportGraph& graph, EdgeIndex index, GroupIndex from, const Direction& down, int sign) {
        CRUMPLE_ASSERT(sign == 1 || sign == -1);
        const Edge& edge = graph.edge(index);
        (edge.has_area() ? bonds : links) += sign;
        if (!edge.has_area()) return;
        const Area part = edge.area * graph.soundness(index) * sign;
        const Arm centre = wide(edge.centre);
        area += part;
        area_moment += centre * part;
        for (int row = 0; row < 3; ++row) {
            spread[row] += centre * (centre[row] * part);
            // A square's own second moment about an axis in its plane, shared between the two axes across that one.
            spread[row][row] += part * edge.area / 24;
        }
        bearing += part * dot(edge.normal, down) * (from == edge.a ? 1 : -1);
        const Resistance& resistance = graph.resistance_of(edge);
        const Force carries = part * resistance.strength * edge.cohesion * graph.strength;
        tensile += carries;
        compressive += carries * resistance.compression;
    }

    Number load(const Polar<Acceleration>& gravity) const {
        CRUMPLE_ASSERT(bonds >= 0 && links >= 0);
        if (links > 0 || bonds == 0 || tensile <= Force{} || area <= Area{}) return {};
        const Force weight = mass * gravity.length;
        const Arm middle = area_moment / area;
        const Polar<Wide<Metres>> lever = polar(cross(mass_moment / mass - middle, gravity.direction));
        // The second moment of area about the axis of bending, through the section's middle.
        const Direction& axis = lever.direction;
        const AreaMoment along_axis =
            dot(Vec3<AreaMoment>{dot(spread[0], axis), dot(spread[1], axis), dot(spread[2], axis)}, axis);
        const AreaMoment about_origin = spread[0].x + spread[1].y + spread[2].z - along_axis;
        const Area shift = dot(middle, middle) - dot(middle, axis) * dot(middle, axis);
        const AreaMoment second_moment = std::max(about_origin - area * shift, area * area / (24 * bonds));
        // M c / I over the whole area, where the farthest fibre of a rectangle is at c = sqrt(3 I / A).
        const Force bending = weight * lever.length * square_root(area * 3 / second_moment);
        // Weight closes a section that is under it, and opens one that is beside or over it.
        const Number opening = std::clamp(Number::of(1) - bearing * 4 / area, Number::of(-1), Number::of(1));
        return std::max((bending + weight * opening) / tensile, (bending + weight) / compressive);
    }
};

// By the length of the shortest path to an anchor, nearest first.
std::vector<GroupIndex> in_order_of_support(const SupportGraph& graph) {
    const Blueprint& blueprint = graph.blueprint;
    using Entry = std::pair<Length, GroupIndex>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    for (const GroupIndex group : graph.groups) {
        for (const EdgeIndex index : blueprint.node(group).edges) {
            const Edge& edge = graph.edge(index);
            if (edge.b == kWorld && graph.holds(index))
                queue.emplace(length(blueprint.node(group).moments.centre - edge.centre), group);
        }
    }
    std::vector<GroupIndex> order;
    std::vector<bool> reached(blueprint.size());
    while (!queue.empty()) {
        const auto [distance, group] = queue.top();
        queue.pop();
        if (reached[group]) continue;
        reached[group] = true;
        order.push_back(group);
        const Node& node = blueprint.node(group);
        for (const EdgeIndex index : node.edges) {
            const GroupIndex other = graph.edge(index).other(group);
            if (other == kWorld || reached[other] || !graph.holds(index)) continue;
            queue.emplace(distance + length(blueprint.node(other).moments.centre - node.moments.centre), other);
        }
    }
    return order;
}

}  // namespace

Section most_loaded_section(const SupportGraph& graph, const Vec3<Acceleration>& gravity) {
    const Polar<Acceleration> pull = polar(gravity);
    const std::vector<GroupIndex> order = in_order_of_support(graph);
    // A set is named by its group that was taken last. `joined` leads there quickly, and `merged_into` keeps each step.
    std::vector<GroupIndex> joined(graph.blueprint.size(), kWorld);
    std::vector<GroupIndex> merged_into(graph.blueprint.size(), kWorld);
    std::vector<SectionSums> all_sums(graph.blueprint.size());
    Section worst;
    GroupIndex worst_set = kWorld;
    for (const GroupIndex group : std::views::reverse(order)) {
        const Node& node = graph.blueprint.node(group);
        SectionSums& sums = all_sums[group] = {node.moments.mass, wide(node.moments.centre) * node.moments.mass};
        joined[group] = group;
        for (const EdgeIndex edge : node.edges) {
            if (!graph.holds(edge)) continue;
            GroupIndex other = graph.edge(edge).other(group);
            const bool inside = other != kWorld && joined[other] != kWorld;
            sums.add_edge(graph, edge, inside ? other : group, pull.direction, inside ? -1 : 1);
            if (!inside) continue;
            while (joined[other] != other) other = joined[other] = joined[joined[other]];
            if (other == group) continue;
            sums += all_sums[other];
            joined[other] = merged_into[other] = group;
        }
        if (const Number load = sums.load(pull); load > worst.load) {
            worst.load = load;
            worst_set = group;
        }
    }
    std::vector<GroupIndex> members;
    std::vector<bool> is_member(graph.blueprint.size());
    for (const GroupIndex group : order) {
        is_member[group] = group == worst_set || (merged_into[group] != kWorld && is_member[merged_into[group]]);
        if (is_member[group]) members.push_back(group);
    }
    std::ranges::sort(members);
    worst.edges = edges_around(graph, members);
    return worst;
}

}  // namespace crumple::sim
