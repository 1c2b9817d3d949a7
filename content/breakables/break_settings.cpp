#include "content/breakables/break_settings.h"

namespace crumple::content {
namespace {

constexpr Range kMultiplier{0, 1000, ""};
constexpr Range kDetailDistance{0, 1e6, "m"};

}  // namespace

const Keys& source_names() {
    static const Keys names{"object", "vehicle", "character", "ragdoll", "weapon", "explosion"};
    return names;
}

const Keys& break_tuning_keys() {
    static const Keys keys{"strength", "damage", "sources", "vehicle_curve"};
    return keys;
}

sim::BreakTuning read_break_tuning(const Field& table) {
    sim::BreakTuning tuning;
    table["strength"].read(tuning.strength, {0.001, kMultiplier.max, ""});
    table["damage"].read(tuning.damage, kMultiplier);
    const Field sources = table["sources"];
    sources.allow_keys(source_names());
    for (std::size_t i = 0; i < tuning.sources.size(); ++i)
        sources[source_names()[i]].read(tuning.sources[i], kMultiplier);
    std::vector<sim::ImpulseAtSpeed>& curve = tuning.vehicle_curve;
    for (const Field& item : table["vehicle_curve"].items()) {
        if (curve.size() == sim::BreakTuning::kMaxCurvePoints) item.fail("is past the limit of 64 points");
        const std::vector<Field> pair = item.items(2, "[speed, scale]");
        const sim::ImpulseAtSpeed point{pair[0].quantity<sim::Speed>(ranges::kSpeed),
                                        pair[1].quantity<sim::Tuning>(kMultiplier)};
        if (!curve.empty() && point.speed <= curve.back().speed)
            item.fail("must be at a higher speed than the point before");
        curve.push_back(point);
    }
    return tuning;
}

sim::BreakSettings read_break_settings(const Field& table) {
    table.allow_keys(break_tuning_keys() +
                     Keys{"rounds", "pool", "medium_distance", "low_distance", "blast_speed", "rubble", "cap"});
    sim::BreakSettings settings{read_break_tuning(table)};
    table["rounds"].read(settings.rounds, 0, sim::BreakSettings::kMaxRounds);
    table["pool"].read(settings.pool, 2, sim::BreakSettings::kMaxPool);
    table["cap"].read(settings.cap, 0, kHighestBreakCap);
    table["medium_distance"].read(settings.medium_distance, kDetailDistance);
    table["low_distance"].read(settings.low_distance, kDetailDistance);
    table["blast_speed"].read(settings.blast_speed, {1, ranges::kSpeed.max, "m/s"});
    table["rubble"].read(settings.rubble, ranges::kFraction);
    if (settings.medium_distance > settings.low_distance)
        table["low_distance"].fail("must be at least medium_distance");
    return settings;
}

}  // namespace crumple::content
