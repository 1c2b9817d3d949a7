#include "content/effects/effect_types.h"

#include "content/reading/common_keys.h"
#include "protocol/effects/presets.h"

namespace crumple::content {
namespace {

constexpr Range kCompliance{0, 1e6, "m/N"};
constexpr Range kEffectDamping{0, 1000, "per second"};
constexpr Range kEffectFriction{0, 10, ""};

void read_type_keys(const Field& table, protocol::FabricDef& fabric) {
    table.allow_keys({"like", "density", "stretch_compliance", "shear_compliance", "bend_compliance", "damping", "drag",
                      "skin_drag", "substeps", "over_relaxation", "max_speed", "thickness", "friction",
                      "self_collision"});
    table["density"].read(fabric.density, {0.001, 100, "kg/m^2"});
    table["stretch_compliance"].read(fabric.stretch_compliance, kCompliance);
    table["shear_compliance"].read(fabric.shear_compliance, kCompliance);
    table["bend_compliance"].read(fabric.bend_compliance, kCompliance);
    table["damping"].read(fabric.damping, kEffectDamping);
    table["drag"].read(fabric.drag, {0, 100, ""});
    table["skin_drag"].read(fabric.skin_drag, {0, 100, ""});
    table["substeps"].read(fabric.substeps, 1, 64);
    table["over_relaxation"].read(fabric.over_relaxation, {1, 1.7, ""});
    table["max_speed"].read(fabric.max_speed, {0.01, 1000, "m/s"});
    table["thickness"].read(fabric.thickness, {0, 1, "m"});
    table["friction"].read(fabric.friction, kEffectFriction);
    table["self_collision"].read(fabric.self_collision);
}

void read_type_keys(const Field& table, protocol::RopeTypeDef& rope) {
    table.allow_keys({"like", "radius", "mass", "bend_compliance", "damping", "friction", "segment", "colour"});
    table["radius"].read(rope.radius, {0.001, 1, "m"});
    table["mass"].read(rope.mass, {0.001, 1000, "kg/m"});
    table["bend_compliance"].read(rope.bend_compliance, kCompliance);
    table["damping"].read(rope.damping, kEffectDamping);
    table["friction"].read(rope.friction, kEffectFriction);
    table["segment"].read(rope.segment, {0.01, 100, "m"});
    if (const Field colour = table["colour"]) rope.colour = read_colour(colour);
}

void read_type_keys(const Field& table, protocol::GlassDef& glass) {
    table.allow_keys({"like", "pattern", "shard_size", "hold", "reinforced", "colour", "opacity"});
    table["pattern"].read(glass.pattern, {"web", "blocks"});
    table["shard_size"].read(glass.shard_size, {0.01, 10, "m"});
    table["hold"].read(glass.hold, {0, 10, "m"});
    table["reinforced"].read(glass.reinforced);
    if (const Field colour = table["colour"]) glass.colour = read_colour(colour);
    if (const Field opacity = table["opacity"]) {
        glass.opacity = static_cast<std::uint8_t>(std::lround(255 * opacity.number(ranges::kFraction)));
    }
}

/// `own` is the scene's table of such types. One with a built-in name changes that type.
template <class Presets>
auto read_effect_type(const Field& key, const Field& own, const Presets& presets) {
    Keys names;
    for (const auto& preset : presets) names.push_back(preset.name);
    const Keys built_in = names;
    const std::vector<std::pair<std::string, Field>> members = own.members();
    for (const auto& [name, table] : members) names.emplace_back(name);

    const bool is_inline = key.is<Value::Table>();
    const Field name = is_inline ? key["like"] : key;
    const std::size_t chosen = name ? name.choice(names) : 0;
    const Field table = own[names[chosen]];
    const std::size_t base = table["like"] ? table["like"].choice(built_in) : chosen < presets.size() ? chosen : 0;
    auto def = presets[base].def;
    read_type_keys(table, def);
    if (is_inline) read_type_keys(key, def);
    return def;
}

template <class Presets>
void check_own_types(const Field& own, const Presets& presets) {
    for (const auto& [name, table] : own.members()) {
        if (!table.template is<Value::Table>()) table.fail("must be a table");
        read_effect_type(table, own, presets);
    }
}

}  // namespace

protocol::FabricDef read_fabric(const Field& key, const Field& root) {
    return read_effect_type(key, root["fabric"], protocol::fabric_presets());
}

protocol::RopeTypeDef read_rope_type(const Field& key, const Field& root) {
    return read_effect_type(key, root["rope_type"], protocol::rope_presets());
}

protocol::GlassDef read_glass_type(const Field& key, const Field& root) {
    return read_effect_type(key, root["glass"], protocol::glass_presets());
}

void read_wind(const Field& key, sim::Velocity& wind) {
    if (key) wind = from_double<sim::Speed>(key.vec3_of_length({0, 100, "m/s"}));
}

void read_weather(const Field& root, sim::Velocity& wind, sim::Number& gusts) {
    read_wind(root["world"]["wind"], wind);
    root["world"]["gusts"].read(gusts, ranges::kFraction);
}

void check_effect_types(const Field& root) {
    check_own_types(root["fabric"], protocol::fabric_presets());
    check_own_types(root["rope_type"], protocol::rope_presets());
    check_own_types(root["glass"], protocol::glass_presets());
}

}  // namespace crumple::content
