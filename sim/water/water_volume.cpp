#include "sim/water/water_volume.h"

#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

// dot() for a level direction, at any distance.
Length distance_along(const Offset& place, const Direction& level) { return place.x * level.x + place.z * level.z; }

// In whole numbers that wrap round, so that it is as exact after a year as at the start.
Angle phase_of(const Wave& wave, const Offset& place, Tick tick, int tick_rate) {
    CRUMPLE_ASSERT(wave.length > Length{} && wave.period > Duration{});
    using Turns = Fixed<Dimensionless, std::int64_t, 40>;
    constexpr std::uint64_t kTurn = Turns::one().raw;
    const Length into_wave{distance_along(place, wave.direction).raw % wave.length.raw};
    const auto ahead = static_cast<std::uint64_t>(to<Turns>(into_wave / wave.length).raw);
    const auto per_tick = static_cast<std::uint64_t>(to<Turns>(Duration::of(1, tick_rate) / wave.period).raw);
    return kPi * 2 * Turns{static_cast<std::int64_t>((ahead - per_tick * static_cast<std::uint64_t>(tick)) % kTurn)};
}

void validate(const Wave& wave) {
    require_within("height", wave.height, "0", "50");
    require_within("length", wave.length, "0.1", "4000");
    require(wave.height * 4 <= wave.length, "height", "must be at most a quarter of the length");
    require_within("period", wave.period, "0.2", "3600");
    require_within("direction", length(wide(wave.direction)), "1", "1");
    require(wave.direction.y == Ratio{}, "direction", "must be level");
}

}  // namespace

void validate(const WaterDef& water, const Quat& rotation) {
    require_within("size", water.size, "0.01", "262144");
    require(basis_of(rotation).y.y > 0.999999_ratio, "rotation", "must be about Y alone, since water is level");
    require_within("density", water.density, "1", "100000");
    require_within("drag", water.drag, "0", "100");
    require_within("damping", water.damping, "0", "1000");
    require_within("current", water.current, "-100", "100");
    require_count("waves", water.waves.size(), 0, WaterDef::kMaxWaves);
    for (std::size_t index = 0; index < water.waves.size(); ++index) {
        check_under("waves." + std::to_string(index + 1), [&] { validate(water.waves[index]); });
    }
}

void Waters::add(std::uint32_t id, const WaterDef& def, const Pose& pose) {
    CRUMPLE_ASSERT(!volumes_.contains(id) && size() < WaterDef::kMaxInWorld);
    WaterVolume& volume = volumes_[id] = {def, pose.position, basis_of(pose.rotation)};
    for (const Wave& wave : def.waves) volume.highest_crest += wave.height / 2;
}

std::optional<LocalWater> Waters::around(const WorldPoint& point, Length radius) const {
    for (const auto& [id, volume] : volumes_) {
        const Offset place = offset_between(volume.position, point);
        const Offset& size = volume.def.size;
        if (place.y > volume.highest_crest + radius || place.y < -size.y ||
            abs(distance_along(place, volume.basis.x)) * 2 > size.x ||
            abs(distance_along(place, volume.basis.z)) * 2 > size.z)
            continue;
        const LocalWater water = sample(volume.def, place, radius);
        if (water.depth >= -radius) return water;
    }
    return std::nullopt;
}

LocalWater Waters::sample(const WaterDef& water, const Offset& place, Length radius) const {
    LocalWater local{&water, -place.y, kAxisY, water.current};
    if (water.waves.empty()) return local;
    Vec3<Number> normal{{}, 1_number, {}};
    for (const Wave& wave : water.waves) {
        const auto per_metre = wide(kPi) * 2 / wave.length;
        const Number span = per_metre * radius;
        const Wide<Metres> amplitude = wave.height / 2 / (1_number + span * span / 10 + span * span * span * span / 50);
        const auto [sine, cosine] = sine_cosine(phase_of(wave, place, tick_, tick_rate_));
        local.depth += to<Length>(amplitude * sine);
        normal -= along(wave.direction, amplitude * per_metre * cosine);
        // The water goes round in circles, which shrink by about a factor of e for each radian of depth.
        const Number under = per_metre * std::max(-place.y, Length{});
        const Speed orbit =
            to<Speed>(amplitude * kPi * 2 / wave.period / (1_number + under + under * under * 0.7_ratio));
        local.flow += along(wave.direction, orbit * sine) - along(kAxisY, orbit * cosine);
    }
    local.up = direction_of(normal);
    return local;
}

}  // namespace crumple::sim
