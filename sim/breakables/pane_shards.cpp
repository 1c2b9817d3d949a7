#include "sim/breakables/pane_shards.h"

#include <algorithm>

#include "sim/breakables/pane.h"
#include "sim/collision/shape.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

std::optional<std::vector<SharedConvex>> shards_of(EntityId entity, const BreakableDef& def, const Blueprint& blueprint,
                                                   const PaneRecord& record) {
    const Node& node = blueprint.node(record.group);
    if (node.shapes.size() != 1) return std::nullopt;
    const std::optional<glass::FlatPane> pane = glass::pane_of_group(node.shapes);
    if (!pane || !glass::is_thin(*pane, node.bounds)) return std::nullopt;
    auto type = std::ranges::find(def.glass, blueprint.group(record.group).name, &PaneGlass::pane);
    if (type == def.glass.end()) type = std::ranges::find(def.glass, "", &PaneGlass::pane);
    return glass::remaining_shards(*pane, glass::rules_of(type != def.glass.end() ? *type : PaneGlass{}),
                                   glass::seed_of(static_cast<std::uint32_t>(entity), record.group), record.hits);
}

}  // namespace

SharedShape PaneShards::with_holes(SharedShape shape, EntityId entity, const BreakableDef& def,
                                   const Blueprint& blueprint, const PiecesRecord& record) {
    const auto is_cracked = [](const PaneRecord& pane) { return !pane.open && !pane.hits.empty(); };
    if (std::ranges::none_of(record.panes, is_cracked)) return shape;
    std::vector<ShapeChild> children(shape->children().begin(), shape->children().end());
    for (const PaneRecord& pane : record.panes) {
        if (!is_cracked(pane)) continue;
        Known& known = known_[entity][pane.group];
        if (known.hits != pane.hits) known = {pane.hits, shards_of(entity, def, blueprint, pane)};
        if (!known.shards || children.size() + known.shards->size() > limits::kCompoundChildren) continue;
        if (std::erase_if(children, [&](const ShapeChild& child) { return child.part == pane.group; }) == 0) continue;
        for (const SharedConvex& shard : *known.shards) children.push_back({shard, pane.group});
    }
    if (children.empty()) return nullptr;
    return std::make_shared<const Shape>(std::move(children),
                                         std::vector(shape->materials().begin(), shape->materials().end()));
}

}  // namespace crumple::sim
