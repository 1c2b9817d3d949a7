#include "sim/breakables/assemble.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// `shapes_of(group)` gives those of a group that damage has not changed.
template <class ShapesOf>
SharedShape gather(const Blueprint& blueprint, std::span<const GroupIndex> groups, std::span<const GroupIndex> damaged,
                   const ShapesOf& shapes_of) {
    CRUMPLE_ASSERT(std::is_sorted(groups.begin(), groups.end()) && std::is_sorted(damaged.begin(), damaged.end()));
    std::vector<ShapeChild> children;
    std::vector<PartMaterial> materials;
    for (const GroupIndex group : groups) {
        const Material& material = material_of(blueprint, {&group, 1});
        if (material != material_of(blueprint, groups)) materials.push_back({group, material});
        const std::span<const SharedConvex> changed = blueprint.node(group).damaged_shapes;
        const bool is_changed = !changed.empty() && std::ranges::binary_search(damaged, group);
        for (const SharedConvex& shape : is_changed ? changed : shapes_of(group)) children.push_back({shape, group});
    }
    return std::make_shared<const Shape>(std::move(children), std::move(materials));
}

}  // namespace

const Material& material_of(const Blueprint& blueprint, std::span<const GroupIndex> groups) {
    CRUMPLE_ASSERT(!groups.empty());
    return blueprint.type().substances[blueprint.group(groups.front()).substance].material;
}

SharedShape assemble(const Blueprint& blueprint, std::span<const GroupIndex> groups,
                     std::span<const GroupIndex> damaged) {
    return gather(blueprint, groups, damaged,
                  [&](GroupIndex group) { return std::span(blueprint.node(group).shapes); });
}

SharedShape assemble_loose(const Blueprint& blueprint, std::span<const GroupIndex> groups,
                           std::span<const GroupIndex> damaged, const Clusters* clusters, bool is_clear) {
    const auto is_carried = [&](GroupIndex group) { return std::ranges::binary_search(groups, group); };
    return gather(blueprint, groups, damaged, [&](GroupIndex group) -> std::span<const SharedConvex> {
        const Clusters::Cluster* cluster = clusters != nullptr ? &clusters->of(group) : nullptr;
        if (cluster != nullptr && cluster->hull && std::ranges::all_of(cluster->groups, is_carried)) {
            return {&cluster->hull, group == cluster->groups.front() ? 1U : 0U};
        }
        const Node& node = blueprint.node(group);
        if (is_clear) return node.shapes;
        const bool is_chipped = !node.chipped_shapes.empty() && std::ranges::any_of(node.edges, [&](EdgeIndex index) {
            const Edge& edge = blueprint.edges()[index];
            return edge.kind == Edge::Kind::kBond && !is_carried(edge.other(group));
        });
        return is_chipped ? node.chipped_shapes : node.shapes;
    });
}

}  // namespace crumple::sim
