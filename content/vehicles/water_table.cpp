#include "content/vehicles/water_table.h"

#include <cmath>
#include <numbers>

#include "content/reading/common_keys.h"
#include "content/reading/settings.h"
#include "sim/water/water_volume.h"

namespace crumple::content {
namespace {

constexpr Range kWaterSize{0.01, 262'144, "m"};
constexpr Range kWaveHeight{0, 50, "m"};
constexpr Range kWaveLength{0.1, 4'000, "m"};

sim::Wave read_wave(const Field& table) {
    sim::Wave wave;
    table.allow_keys({"height", "length", "direction", "period"});
    wave.height = table["height"].quantity<sim::Length>(kWaveHeight);
    table["length"].read(wave.length, kWaveLength);
    if (table["direction"]) wave.direction = table["direction"].direction();
    // That of a wave on deep water.
    wave.period = from_double<sim::Duration>(std::sqrt(2 * std::numbers::pi * to_double(wave.length) / 9.81));
    read_setting(table["period"], wave.period);
    return wave;
}

}  // namespace

Keys water_keys() { return {"size", "density", "drag", "damping", "current", "waves", "colour"}; }

sim::EntityKind read_water(const Field& table, SceneBuilder& /*builder*/) {
    sim::WaterDef water{.size = table["size"].vector<sim::Length>(kWaterSize)};
    read_setting(table["density"], water.density);
    read_setting(table["drag"], water.drag);
    read_setting(table["damping"], water.damping);
    table["current"].read(water.current, kAnyNumber);
    for (const Field& wave : table["waves"].items()) water.waves.push_back(read_wave(wave));
    if (const Field colour = table["colour"]) water.colour = read_colour(colour);
    const sim::Quat rotation = table["rotation"].rotation();
    check_settings(table, [&] { validate(water, rotation); });
    return water;
}

}  // namespace crumple::content
