#include "content/effects/effect_tables.h"

#include "content/breakables/breakable_table.h"
#include "content/breakables/presets.h"
#include "content/effects/cloth_table.h"
#include "sim/breakables/blueprint.h"
#include "sim/breakables/breakable_type.h"

namespace crumple::content {
namespace {

template <sim::EffectDef::Kind kKind>
sim::EntityKind read_bodiless(const Field& /*table*/, SceneBuilder& /*builder*/) {
    return sim::EffectDef{kKind};
}

/// A breakable of one glass group.
sim::EntityKind read_pane(const Field& table, SceneBuilder& builder) {
    using namespace sim::literals;
    sim::Offset size{{}, {}, 0.01_m};
    const std::vector<Field> sides = table["size"].items(2, "[width, height]");
    for (int axis = 0; axis < 2; ++axis) sides[axis].read(size[axis], {0.05, 50, "m"});
    table["thickness"].read(size.z, {ranges::kSize.min, 0.2, "m"});

    sim::Group group{.name = "pane",
                     .children = {{.shape = {.primitives = {{sim::BoxDef{size}}}}}},
                     .strength = sim::Impulse::of(20),
                     .health = 30_tuning,
                     .flags = {.glass = true}};
    table["strength"].read(group.strength, {0.001, 1e12, "N s"});
    table["health"].read(group.health, {0, to_double(sim::limits::kHealth), ""});

    const Document glass{.root = {std::string("glass")}};
    sim::BreakableType type{.substances = {read_substance(Field(glass), builder)}, .groups = {std::move(group)}};
    sim::BreakableDef pane = read_instance_keys(table);
    table["size"].blame([&] { sim::Blueprint(type).require_fit(pane.anchors); });
    pane.type = builder.add_asset({std::move(type)});
    return pane;
}

}  // namespace

EntityTable cloth_table() {
    return {"cloth", cloth_keys() + Keys{"wind"}, read_bodiless<sim::EffectDef::Kind::kCloth>};
}
EntityTable rope_table() { return {"rope", rope_keys() + Keys{"wind"}, read_bodiless<sim::EffectDef::Kind::kRope>}; }

EntityTable pane_table() {
    return {"pane", {"size", "thickness", "glass", "anchor", "bonded", "strength", "health", "flags"}, read_pane};
}

const Keys& rope_keys() {
    static const Keys keys{"type", "points", "slack", "tail"};
    return keys;
}

const Keys& attached_effect_keys() {
    static const Keys keys{"cloth", "rope", "glass", "panes"};
    return keys;
}

}  // namespace crumple::content
