#include "content/scene/picks.h"

#include <fmt/core.h>

#include "content/reading/shapes.h"

namespace crumple::content {
namespace {

constexpr std::size_t kMaxPicks = 256;

std::vector<std::optional<std::uint32_t>> find_top_nodes(const Field& patterns, const Model& model) {
    const std::vector<bool> matched = match_nodes(patterns, model);
    std::vector<std::optional<std::uint32_t>> tops(matched.size());
    for (std::uint32_t node = 0; node < tops.size(); ++node) {
        const std::optional<std::uint32_t> parent = model.nodes[node].parent;
        if (patterns && parent) tops[node] = tops[*parent];
        if (!tops[node] && matched[node]) tops[node] = node;
    }
    return tops;
}

Pick read_pick(const Field& table, const Model& model) {
    const Keys surface_keys{"surface", "friction", "restitution"};
    const Keys effects = Keys{"skip", "sensor"} + names_of(entity_tables());
    table.allow_keys(Keys{"nodes", "materials"} + surface_keys + effects);
    if (!table["nodes"] && !table["materials"]) table.fail("needs nodes, materials or both");
    Pick pick{.table = table,
              .top_nodes = find_top_nodes(table["nodes"], model),
              .materials = match_materials(table["materials"], model)};

    // The three keys of a surface go together, so the first that is given stands for all.
    const auto surface_key =
        std::ranges::find_if(surface_keys, [&](std::string_view key) { return static_cast<bool>(table[key]); });
    const std::size_t chosen =
        table.one_of(effects + Keys{surface_key != surface_keys.end() ? *surface_key : "surface"});
    if (chosen == effects.size()) return pick;
    const std::string_view effect = effects[chosen];
    if (effect == "skip" || effect == "sensor") {
        if (!table[effect].boolean()) table[effect].fail("can only be true; remove the pick to turn it off");
        pick.effect = effect == "skip" ? Pick::Effect::kSkip : Pick::Effect::kSensor;
    } else {
        pick.effect = Pick::Effect::kEntity;
    }
    if (pick.effect != Pick::Effect::kSkip) {
        pick.kind = &*std::ranges::find(entity_tables(), effect == "sensor" ? "body" : effect, &EntityTable::name);
    }
    return pick;
}

}  // namespace

std::vector<Pick> read_picks(const Field& list, const Model& model) {
    std::vector<Pick> picks;
    for (const Field& table : list.items()) {
        if (picks.size() == kMaxPicks) table.fail(fmt::format("is past the limit of {} picks", kMaxPicks));
        picks.push_back(read_pick(table, model));
    }
    return picks;
}

std::optional<std::size_t> first_pick(const std::vector<Pick>& picks, std::size_t node,
                                      std::optional<std::uint32_t> material) {
    for (std::size_t i = 0; i < picks.size(); ++i) {
        const Pick& pick = picks[i];
        if (pick.top_nodes[node] && (material ? pick.materials[*material] : !pick.table["materials"])) return i;
    }
    return std::nullopt;
}

}  // namespace crumple::content
