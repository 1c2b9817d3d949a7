#include "sim/breakables/detail.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "sim/math/assert.h"
#include "sim/math/sorting.h"

namespace crumple::sim {
namespace {

bool is_plain(const Blueprint& blueprint, GroupIndex index) {
    const Group& group = blueprint.group(index);
    const Node& node = blueprint.node(index);
    return node.link == kNoEdge && node.subgroups.empty() && node.damaged_shapes.empty() && group.health == Tuning{} &&
           group.flags == GroupFlags{};
}

Volume volume_of(const Convex& convex) { return moments_of(convex.view(), Density::of(1)).mass / Density::of(1); }

// The hull of the corners that reach farthest along the diagonals of a cube, and at medium detail along its axes too.
SharedConvex simple_hull(const Blueprint& blueprint, std::span<const GroupIndex> groups, Detail detail) {
    std::vector<Offset> corners;
    Volume volume;
    for (const GroupIndex group : groups) {
        for (const SharedConvex& shape : blueprint.node(group).shapes) {
            if (!shape->view().is_hull()) return nullptr;
            corners.insert(corners.end(), shape->view().vertices.begin(), shape->view().vertices.end());
            volume += volume_of(*shape);
        }
    }
    if (corners.empty()) return nullptr;
    std::vector<Offset> kept;
    for (int code = 0; code < 27; ++code) {
        const int x = code % 3 - 1, y = code / 3 % 3 - 1, z = code / 9 - 1;
        const int axes = x * x + y * y + z * z;
        if (axes != 3 && (axes != 1 || detail == Detail::kLow)) continue;
        kept.push_back(
            *std::ranges::max_element(corners, {}, [&](const Offset& p) { return p.x * x + p.y * y + p.z * z; }));
    }
    const SharedConvex hull = try_make_hull(kept);
    const bool fits = hull && volume_of(*hull) > volume / 2 && volume_of(*hull) < volume * 1.15_number;
    return fits ? hull : nullptr;
}

}  // namespace

Clusters::Clusters(const Blueprint& blueprint, Detail detail) : first_(blueprint.size()), clusters_(blueprint.size()) {
    CRUMPLE_ASSERT(detail != Detail::kHigh);
    std::iota(first_.begin(), first_.end(), GroupIndex{0});
    for (int round = 0; round < (detail == Detail::kLow ? 3 : 1); ++round) join_pairs(blueprint);
    for (GroupIndex group = 0; group < static_cast<GroupIndex>(blueprint.size()); ++group)
        clusters_[first_[group]].groups.push_back(group);
    for (Cluster& cluster : clusters_) cluster.hull = simple_hull(blueprint, cluster.groups, detail);
}

// Each cluster joins at most one other, the largest shared area first.
void Clusters::join_pairs(const Blueprint& blueprint) {
    using GroupPair = std::pair<GroupIndex, GroupIndex>;
    std::map<GroupPair, Area> shared;
    for (const Edge& edge : blueprint.edges()) {
        if (edge.kind != Edge::Kind::kBond || joins(edge)) continue;
        const Group& a = blueprint.group(edge.a);
        const Group& b = blueprint.group(edge.b);
        if (a.parent == b.parent && a.substance == b.substance && is_plain(blueprint, edge.a) &&
            is_plain(blueprint, edge.b)) {
            shared[std::minmax(first_[edge.a], first_[edge.b])] += edge.area;
        }
    }
    std::vector<std::pair<GroupPair, Area>> pairs(shared.begin(), shared.end());
    sort_by(pairs, [](const auto& entry) { return -entry.second; });
    std::vector<GroupIndex> joined(first_.size(), kWorld);
    for (const auto& [pair, area] : pairs) {
        if (joined[pair.first] == kWorld && joined[pair.second] == kWorld)
            joined[pair.first] = joined[pair.second] = pair.first;
    }
    for (GroupIndex& first : first_) first = std::min(first, joined[first]);
}

}  // namespace crumple::sim
