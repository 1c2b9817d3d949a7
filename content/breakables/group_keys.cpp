#include "content/breakables/group_keys.h"

#include "content/breakables/break_settings.h"

namespace crumple::content {
namespace {

constexpr Range kStrength{0.001, 1e12, "N s"};

sim::GroupHinge read_group_hinge(const Field& table) {
    table.allow_keys({"pivot", "axis", "limits", "latch", "relatches", "friction", "collides"});
    sim::GroupHinge hinge{table["pivot"].vector<sim::Length>(ranges::either_way(sim::limits::kBreakableReach, "m"))};
    if (const Field axis = table["axis"]) hinge.axis = axis.direction();
    if (const Field limits = table["limits"]) {
        const std::vector<Field> ends = limits.items(2, "[lowest, highest]");
        hinge.low = std::max(ends[0].angle({-180, 0, "degrees"}), -sim::kPi);
        hinge.high = std::min(ends[1].angle({0, 180, "degrees"}), sim::kPi);
    }
    table["latch"].read(hinge.latch, kStrength);
    table["relatches"].read(hinge.relatches);
    table["collides"].read(hinge.collides);
    if (const Field friction = table["friction"]) hinge.friction = friction.quantity<sim::Torque>({0, 1e9, "N m"});
    return hinge;
}

sim::GroupAnimation read_animation(const Field& table) {
    table.allow_keys({"pivot", "keyframes"});
    sim::GroupAnimation animation;
    table["pivot"].read(animation.pivot, ranges::kOffset);
    for (const Field& item : table["keyframes"].items()) {
        item.allow_keys({"time", "position", "rotation"});
        sim::Keyframe frame{item["time"].quantity<sim::Duration>({0, 86'400, "s"})};
        item["position"].read(frame.shift, ranges::kOffset);
        if (const Field rotation = item["rotation"]) {
            const std::vector<Field> angles = rotation.items(3, "[x, y, z]");
            for (int axis = 0; axis < 3; ++axis) frame.turn[axis] = angles[axis].angle(ranges::kDegrees);
        }
        animation.keyframes.push_back(frame);
    }
    return animation;
}

sim::GroupEffects read_group_effects(const Field& table) {
    table.allow_keys({"collision", "break", "death"});
    const auto name_of = [](const Field& key) {
        if (!key) return std::string();
        if (key.name().size() > sim::GroupEffects::kMaxNameBytes) key.fail("may have at most 32 bytes");
        return std::string(key.name());
    };
    return {name_of(table["collision"]), name_of(table["break"]), name_of(table["death"])};
}

}  // namespace

const Keys& group_keys() {
    static const Keys keys{"strength",  "pass_up", "pass_down", "cohesion",    "health", "flags",
                           "animation", "hinge",   "sources",   "least_force", "effects"};
    return keys;
}

void read_group_keys(const Field& table, sim::Group& group) {
    table["strength"].read(group.strength, kStrength);
    table["pass_up"].read(group.pass_up, ranges::kFraction);
    table["pass_down"].read(group.pass_down, ranges::kFraction);
    table["cohesion"].read(group.cohesion, {0.01, 100, ""});
    table["health"].read(group.health, {0, to_double(sim::limits::kHealth), ""});
    table["least_force"].read(group.least_force, {0, 1e12, "N"});
    if (const Field sources = table["sources"]) {
        sources.allow_keys(source_names());
        group.sources.assign(source_names().size(), sim::Tuning::one());
        for (std::size_t i = 0; i < group.sources.size(); ++i)
            sources[source_names()[i]].read(group.sources[i], {0, 30, ""});
    }
    sim::GroupFlags& flags = group.flags;
    read_switches(table["flags"],
                  {"disappears_when_dead", "glass", "damaged_when_broken", "does_not_affect_vehicles",
                   "never_pushes_vehicles_down", "carries_cloth"},
                  {&flags.disappears_when_dead, &flags.glass, &flags.damaged_when_broken,
                   &flags.does_not_affect_vehicles, &flags.never_pushes_vehicles_down, &flags.carries_cloth});
    if (const Field animation = table["animation"]; animation && !animation["clip"])
        group.animation = read_animation(animation);
    if (const Field effects = table["effects"]) group.effects = read_group_effects(effects);
    if (const Field hinge = table["hinge"]) group.hinge = read_group_hinge(hinge);
}

void read_switches(const Field& words, const Keys& names, std::initializer_list<bool*> switches) {
    for (const Field& word : words.is<std::string>() ? std::vector{words} : words.items()) {
        *switches.begin()[word.choice(names)] = true;
    }
}

}  // namespace crumple::content
