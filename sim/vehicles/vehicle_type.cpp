#include "sim/vehicles/vehicle_type.h"

#include <algorithm>

#include "sim/collision/shape.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

void validate(const Differential& differential) {
    require_within("preload", differential.preload, "0", "10000000");
    require_within("lock", differential.lock, "0", "1");
}

void validate(const Axle& axle) {
    require_within("position", axle.position, "-32", "32");
    require_within("track", axle.track, "0.05", "32");
    require_within("radius", axle.radius, "0.02", "5");
    require_within("width", axle.width, "0.01", "5");
    require_within("raised", axle.raised, "0", "10");
    require_within("wheel_mass", axle.wheel_mass, "0.01", "100000");
    require_within("steering", axle.steering, "-1", "1");
    require_within("drive", axle.drive, "0", "100");
    require_within("brake", axle.brake, "0", "100000000");
    require_within("handbrake", axle.handbrake, "0", "100000000");
    check_under("differential", [&] { validate(axle.differential); });
    require_within("suspension.frequency", axle.suspension.frequency, "0.5", "10");
    require_within("suspension.damping", axle.suspension.damping, "0.05", "5");
    require_within("suspension.bump", axle.suspension.bump, "0.005", "5");
    require_within("suspension.droop", axle.suspension.droop, "0.005", "5");
    require_within("suspension.anti_roll", axle.suspension.anti_roll, "0", "5");
    require_within("tyre.friction", axle.tyre.friction, "0", "100");
    require_within("tyre.peak_slip", axle.tyre.peak_slip, "0.02", "0.5");
    require_within("tyre.peak_angle", to_degrees(axle.tyre.peak_angle), "1", "45");
    require_within("tyre.sliding_grip", axle.tyre.sliding_grip, "0.1", "1");
    require_within("tyre.load_sensitivity", axle.tyre.load_sensitivity, "0", "0.5");
    require_within("tyre.rolling_resistance", axle.tyre.rolling_resistance, "0", "1");
}

void validate_axles(const VehicleType& type) {
    if (type.axles.empty() && !type.propellers.empty() && !type.tracks) return;
    require_count("axle", type.axles.size(), 2, kMaxAxles);
    require(std::ranges::count(type.axles, Length{}, &Axle::raised) >= 2, "axle", "must have two that are not raised");
    for (std::size_t index = 0; index < type.axles.size(); ++index) {
        check_under("axle." + std::to_string(index + 1), [&] {
            validate(type.axles[index]);
            require(index == 0 || type.axles[index].position <= type.axles[index - 1].position - 0.02_m, "position",
                    "must be at least 2 cm behind the axle before");
        });
    }
    for (const Axle& axle : type.axles) {
        require(load_share(type, axle) >= 0.002_number, "centre_of_mass", "must leave some weight on every axle");
    }
}

void validate_powertrain(const VehicleType& type) {
    const std::vector<TorquePoint>& curve = type.engine.torque;
    require_count("engine.torque", curve.size(), 2, 64);
    for (std::size_t index = 0; index < curve.size(); ++index) {
        const std::string key = "engine.torque." + std::to_string(index + 1);
        require_within(key + ".1", curve[index].rpm, "10", "30000");
        require_within(key + ".2", curve[index].newton_metres, "0", "30000");
        require(index == 0 || curve[index].rpm > curve[index - 1].rpm, key,
                "must be at a higher speed than the point before");
    }
    require_within("engine.inertia", type.engine.inertia, "0.000001", "10000");
    require_within("engine.braking", type.engine.braking, "0", "30000");
    require_within("clutch.torque", type.clutch.torque, "0.001", "1000000");
    const auto within_curve = [&](Tuning rpm) { return rpm > curve.front().rpm && rpm <= curve.back().rpm; };
    require(within_curve(type.clutch.engaged_rpm), "clutch.engaged_rpm", "must be within the speeds of engine.torque");
    const Gearbox& gearbox = type.gearbox;
    require(within_curve(gearbox.shift_rpm), "gearbox.shift_rpm", "must be within the speeds of engine.torque");
    require_count("gearbox.ratios", gearbox.ratios.size(), 1, Gearbox::kMaxGears);
    for (const Tuning ratio : gearbox.ratios) require_within("gearbox.ratios", ratio, "0.1", "100");
    require(std::ranges::is_sorted(gearbox.ratios, std::greater{}), "gearbox.ratios", "must fall");
    require_within("gearbox.reverse", gearbox.reverse, "0.1", "100");
    require_within("gearbox.final_drive", gearbox.final_drive, "0.1", "100");
    require_within("gearbox.efficiency", gearbox.efficiency, "0.1", "1");
    require_within("gearbox.shift_time", gearbox.shift_time, "0", "10");
    check_under("centre_differential", [&] { validate(type.centre_differential); });
}

template <class Item>
void validate_each(const std::string& key, const std::vector<Item>& items, std::size_t most) {
    require_count(key, items.size(), 0, most);
    for (std::size_t index = 0; index < items.size(); ++index) {
        check_under(key + "." + std::to_string(index + 1), [&] { validate(items[index]); });
    }
}

void validate_craft(const VehicleType& type) {
    if (type.tracks) check_under("tracks", [&] { validate(*type.tracks); });
    validate_each("foil", type.foils, kMaxFoils);
    validate_each("propeller", type.propellers, kMaxPropellers);
    if (type.flight_assist) check_under("flight_assist", [&] { validate(*type.flight_assist); });
    require_within("water.buoyancy", type.water.buoyancy, "0", "1");
    require_within("water.drag", type.water.drag, "0", "100");
}

void validate_damage(const VehicleType& type) {
    const VehicleDamage& damage = type.damage;
    const auto zone = std::ranges::find(type.dents.zones, damage.engine_zone, &DamageZone::name);
    require(damage.engine_zone.empty() || (zone != type.dents.zones.end() && !zone->levels.empty()),
            "damage.engine_zone", "must name a zone that has levels");
    require_within("damage.engine_loss", damage.engine_loss, "0", "1");
    require_within("damage.engine_stop", damage.engine_stop, "0", "100");
    require_within("damage.wheel_depth", damage.wheel_depth, "0", "64");
    require_within("damage.steering_bend", to_degrees(damage.steering_bend), "0", "20");
}

}  // namespace

void validate(const VehicleType& type) {
    const Shape shape(type.shape);
    require(!shape.is_mesh(), "shape", "must be solid");
    check_under("dents", [&] { validate(type.dents, shape.bounds()); });
    require(largest_component(shape.bounds().size()) >= 0.1_m, "shape", "must be at least 10 cm long");
    require_within("mass", type.mass, "0.1", "1000000");
    require_within("centre_of_mass", type.centre_of_mass, "-32", "32");
    validate(type.material);
    validate_axles(type);
    validate_powertrain(type);
    require_within("steering.lock", to_degrees(type.steering.lock), "0", "70");
    require_within("steering.time", type.steering.time, "0", "60");
    require_within("steering.halved_at", type.steering.halved_at, "0", "500");
    require_within("steering.ackermann", type.steering.ackermann, "0", "1");
    require_within("aerodynamics.drag", type.aerodynamics.drag, "0", "1000");
    require_within("aerodynamics.downforce", type.aerodynamics.downforce, "0", "1000");
    require_within("boost.force", type.boost.force, "0", "100000000");
    require_within("boost.duration", type.boost.duration, "0.1", "3600");
    require_within("boost.recharge", type.boost.recharge, "0.1", "3600");
    validate_damage(type);
    validate_craft(type);
    require_count("places", type.places.size(), 0, kMaxPlaces);
    for (const Offset& place : type.places) require_within("places", place, "-64", "64");
}

Number load_share(const VehicleType& type, const Axle& axle) {
    if (axle.raised > Length{}) return Number::of(1, std::ssize(type.axles) * 2);
    // The loads are those of equal springs under a rigid beam, which for two axles is the lever rule.
    std::vector<Length> places;
    for (const Axle& each : type.axles) {
        if (each.raised == Length{}) places.push_back(each.position);
    }
    const auto count = static_cast<int>(places.size());
    Length middle;
    for (const Length place : places) middle += place;
    middle = middle / count;
    Area spread;
    for (const Length place : places) spread += wide(place - middle) * (place - middle);
    return (Number::of(1, count) + wide(type.centre_of_mass.z - middle) * (axle.position - middle) / spread) / 2;
}

}  // namespace crumple::sim

CRUMPLE_DEFINE_BOXED(crumple::sim::VehicleType);
