#include "sim/vehicles/craft_type.h"

#include "sim/math/checks.h"

namespace crumple::sim {

void validate(const Tracks& tracks) {
    require_within("steering_speed", tracks.steering_speed, "0", "100");
    require_within("steering_force", tracks.steering_force, "0", "100000000");
}

void validate(const Foil& foil) {
    require_within("position", foil.position, "-64", "64");
    require_within("area", foil.area, "0.0001", "2000");
    require_within("tilt", to_degrees(foil.tilt), "-180", "180");
    require_within("incidence", to_degrees(foil.incidence), "-45", "45");
    require_within("aspect_ratio", foil.aspect_ratio, "0.1", "50");
    require_within("stall", to_degrees(foil.stall), "1", "45");
    require_within("drag", foil.drag, "0", "2");
    require_within("pitch", to_degrees(foil.pitch), "-45", "45");
    require_within("roll", to_degrees(foil.roll), "-45", "45");
    require_within("steer", to_degrees(foil.steer), "-45", "45");
}

void validate(const Propeller& propeller) {
    require_within("position", propeller.position, "-64", "64");
    require_within("thrust", propeller.thrust, "0", "100000000");
    require_within("top_speed", propeller.top_speed, "0.1", "2000");
    require_within("reverse", propeller.reverse, "0", "1");
    require_within("steer", to_degrees(propeller.steer), "-90", "90");
}

void validate(const FlightAssist& assist) {
    require_within("speed", assist.speed, "1", "400");
    require_within("climb", assist.climb, "0.1", "100");
    require_within("bank", to_degrees(assist.bank), "0", "60");
}

}  // namespace crumple::sim
