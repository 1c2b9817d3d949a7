#include "content/breakables/presets.h"

#include <algorithm>

#include "content/reading/common_keys.h"

namespace crumple::content {
namespace {

const Keys& built_in_presets() {
    static const Keys names{"brick", "concrete", "wood", "glass", "reinforced_concrete", "steel"};
    return names;
}

void read_preset(const Field& table, SceneBuilder& builder, sim::Substance& substance) {
    table["density"].read(substance.density, ranges::kDensity);
    substance.material = read_material(table, builder, substance.material);
    table["health"].read(substance.health, {0, to_double(sim::limits::kHealth), ""});
    read_resistance(table, substance.resistance);
    table["ductility"].read(substance.resistance.ductility, {1, 1000, ""});
}

}  // namespace

const Keys& resistance_keys() {
    static const Keys keys{"toughness", "strength", "compression", "wear_threshold", "crack_radius"};
    return keys;
}

void read_resistance(const Field& table, sim::Resistance& resistance) {
    table["toughness"].read(resistance.toughness, {0.001, 1e9, "N s/m^2"});
    table["strength"].read(resistance.strength, {1, 1e12, "Pa"});
    table["compression"].read(resistance.compression, {1, 1000, ""});
    table["wear_threshold"].read(resistance.wear_threshold, ranges::kFraction);
    table["crack_radius"].read(resistance.crack_radius, {0, 100, "m"});
}

sim::Substance read_substance(const Field& material, SceneBuilder& builder) {
    const std::vector<std::pair<std::string, Field>> own = builder.root()["preset"].members();
    Keys names = built_in_presets();
    for (const auto& [name, table] : own) names.emplace_back(name);
    sim::Substance substance{.name = std::string(names[material ? material.choice(names) : 0])};

    const Field table = builder.root()["preset"][substance.name];
    table.allow_keys(resistance_keys() +
                     Keys{"like", "density", "friction", "restitution", "surface", "ductility", "health"});
    std::string_view like = substance.name;
    if (std::ranges::count(built_in_presets(), like) == 0) like = names[0];
    if (table["like"]) like = built_in_presets()[table["like"].choice(built_in_presets())];
    const Document base = open_document(like, "presets");
    read_preset(Field(base), builder, substance);
    read_preset(table, builder, substance);
    return substance;
}

}  // namespace crumple::content
