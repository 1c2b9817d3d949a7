#include "content/scene/places.h"

#include <utility>

#include <fmt/core.h>

#include "content/reading/common_keys.h"
#include "content/text/text.h"
#include "sim/water/water_volume.h"

namespace crumple::content {
namespace {

void check_placed(const sim::EntityDef& def, const Field& table) {
    if (def.name.size() > sim::limits::kNameBytes)
        table["name"].fail(fmt::format("makes a name longer than the limit of {} bytes", sim::limits::kNameBytes));
    if (def.tags.size() > kMaxTags)
        table["tags"].fail(fmt::format("take {} past the limit of {} tags", in_quotes(def.name), kMaxTags));
    if (largest_component(to_double(def.placement.pose.position)) > ranges::kCoordinate.max) {
        table.fail(fmt::format("puts {} too far out: each coordinate must be {}", in_quotes(def.name),
                               ranges::kCoordinate.describe()));
    }
    if (const auto* water = def.kind.get_if<sim::WaterDef>())
        table.blame([&] { validate(*water, def.placement.pose.rotation); });
}

}  // namespace

Place read_place_table(const Field& table, const std::optional<sim::Pose>& node) {
    Place place{.name = table["name"].name(),
                .pose = node.value_or(read_placement(table).pose),
                .tags = read_tags(table["tags"])};
    table["count"].read(place.count, 1, static_cast<std::int64_t>(sim::limits::kBodies));
    if (const Field colour = table["colour"]) place.colour = read_colour(colour);
    // Copies in one place would burst apart.
    if (const Field step = table["step"]; step || place.count > 1) place.step = step.vec3(ranges::kCoordinate);
    if (node)
        place.step = to_double(pose_within({{}, node->rotation}, {from_double<sim::Coordinate>(place.step)}).position);
    return place;
}

std::vector<PrefabEntity> place_row(const Place& place, const Prefab& prefab, const Field& table) {
    std::vector<PrefabEntity> row;
    for (std::size_t i = 0; i < place.count; ++i) {
        const sim::Pose pose{place.pose.position + from_double<sim::Coordinate>(place.step * static_cast<double>(i)),
                             place.pose.rotation};
        const std::string name = place.count == 1 ? place.name : fmt::format("{}.{}", place.name, i + 1);
        for (PrefabEntity& entity : place_prefab(prefab, name, pose)) {
            entity.add_tags(place.tags);
            if (place.colour) entity.paint(*place.colour);
            check_placed(entity.def, table);
            row.push_back(std::move(entity));
        }
    }
    return row;
}

}  // namespace crumple::content
