#include "content/scene/world_table.h"

#include "content/breakables/break_settings.h"
#include "content/vehicles/dent_table.h"

namespace crumple::content {
namespace {

void read_bounds(const Field& bounds, sim::WorldSettings& settings) {
    bounds.allow_keys({"min", "max"});
    bounds["min"].read(settings.bounds_low, ranges::kCoordinate);
    bounds["max"].read(settings.bounds_high, ranges::kCoordinate);
    for (int axis = 0; axis < 3; ++axis) {
        if (settings.bounds_low[axis] >= settings.bounds_high[axis]) bounds.fail("min must be below max on each axis");
    }
}

}  // namespace

Keys world_keys() {
    return {"gravity",     "tick_rate", "sleep",    "seed", "bounds", "contact_event_speed",
            "debris_size", "dents",     "breaking", "wind", "gusts"};
}

sim::WorldSettings read_world(const Field& table) {
    table.allow_keys(world_keys());
    sim::WorldSettings settings;
    table["gravity"].read(settings.gravity, ranges::either_way(sim::limits::kGravity, "m/s^2"));
    table["tick_rate"].read(settings.tick_rate, sim::limits::kMinTickRate, sim::limits::kMaxTickRate);
    table["sleep"].read(settings.sleep);
    table["seed"].read(settings.seed, 0, INT64_MAX);
    read_bounds(table["bounds"], settings);
    table["contact_event_speed"].read(settings.contact_event_speed, ranges::kSpeed);
    table["debris_size"].read(settings.debris_size, {0, ranges::as_typed(sim::limits::kMaxMovingSize), "m"});
    settings.dents = read_dent_switches(table["dents"]);
    settings.breaking = read_break_settings(table["breaking"]);
    return settings;
}

}  // namespace crumple::content
