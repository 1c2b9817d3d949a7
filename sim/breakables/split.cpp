#include "sim/breakables/split.h"

#include <algorithm>

#include "sim/math/limits.h"

namespace crumple::sim {

Parts split(const Fabric& fabric) {
    const Blueprint& blueprint = fabric.blueprint;
    Parts parts;
    std::vector<bool> reached(blueprint.size());
    for (const GroupIndex start : fabric.groups) {
        if (reached[start] || !blueprint.node(start).is_solid()) continue;
        std::vector<GroupIndex> part{start};
        reached[start] = true;
        bool anchored = false;
        for (std::size_t at = 0; at < part.size(); ++at) {
            for (const EdgeIndex edge : blueprint.node(part[at]).edges) {
                if (!fabric.holds(edge)) continue;
                const GroupIndex other = fabric.edge(edge).other(part[at]);
                anchored = anchored || other == kWorld;
                if (other == kWorld || reached[other]) continue;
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

std::vector<EdgeIndex> edges_to_shorten(const Fabric& fabric, std::span<const GroupIndex> part) {
    const Offset size = fabric.blueprint.bounds_of(part).size();
    const Length longest = largest_component(size);
    if (longest <= limits::kMaxMovingSize) return {};
    const int axis = size.x == longest ? 0 : size.y == longest ? 1 : 2;
    std::vector<GroupIndex> half(part.begin(), part.end());
    std::ranges::stable_sort(half, {},
                             [&](GroupIndex group) { return fabric.blueprint.node(group).moments.centre[axis]; });
    half.resize(half.size() / 2);
    std::ranges::sort(half);
    return edges_around(fabric, half);
}

}  // namespace crumple::sim
