#include "content/vehicles/type_file.h"

#include "content/reading/common_keys.h"
#include "content/reading/settings.h"
#include "content/reading/shapes.h"
#include "content/vehicles/dent_table.h"
#include "sim/collision/shape.h"

namespace crumple::content {
namespace {

void read_gear(const Field& table, sim::Tracks& tracks) {
    read_settings(table, {}, {{"steering_speed", tracks.steering_speed}, {"steering_force", tracks.steering_force}});
}

void read_gear(const Field& table, sim::FlightAssist& assist) {
    read_settings(table, {}, {{"speed", assist.speed}, {"climb", assist.climb}, {"bank", assist.bank}});
}

void read_gear(const Field& table, sim::Foil& foil) {
    read_settings(table, {"medium", "mirrored"},
                  {{"position", foil.position},
                   {"area", foil.area},
                   {"tilt", foil.tilt},
                   {"incidence", foil.incidence},
                   {"aspect_ratio", foil.aspect_ratio},
                   {"stall", foil.stall},
                   {"drag", foil.drag},
                   {"pitch", foil.pitch},
                   {"roll", foil.roll},
                   {"steer", foil.steer}});
}

void read_gear(const Field& table, sim::Propeller& propeller) {
    read_settings(table, {"medium", "mirrored"},
                  {{"position", propeller.position},
                   {"thrust", propeller.thrust},
                   {"top_speed", propeller.top_speed},
                   {"reverse", propeller.reverse},
                   {"steer", propeller.steer}});
}

sim::Foil mirrored(sim::Foil foil) {
    foil.position.x = -foil.position.x;
    for (sim::Angle* angle : {&foil.tilt, &foil.roll, &foil.steer}) *angle = -*angle;
    return foil;
}

sim::Propeller mirrored(sim::Propeller propeller) {
    propeller.position.x = -propeller.position.x;
    return propeller;
}

// A table changes what the base has. True keeps it or takes the defaults, and false removes it.
template <class Gear>
void read_optional_gear(const Field& field, std::optional<Gear>& gear) {
    if (!field) return;
    if (field.is<bool>() && !field.boolean()) return gear.reset();
    if (!gear) gear.emplace();
    if (!field.is<bool>()) read_gear(field, *gear);
}

template <class Gear>
void read_gear_list(const Field& list, std::vector<Gear>& items) {
    if (!list) return;
    items.clear();
    for (const Field& table : list.items()) {
        Gear item;
        read_gear(table, item);
        table["medium"].read(item.medium, {"air", "water"});
        // Here, since twins put the type's list out of step with the file's.
        check_settings(table, [&] { validate(item); });
        items.push_back(item);
        if (table["mirrored"] && table["mirrored"].boolean()) items.push_back(mirrored(item));
    }
}

void read_differential(const Field& table, sim::Differential& differential) {
    read_settings(table, {"kind"}, {{"preload", differential.preload}, {"lock", differential.lock}});
    table["kind"].read(differential.kind, {"open", "limited_slip", "locked"});
}

void read_axle(const Field& table, sim::Axle& axle) {
    read_settings(table, {"differential", "suspension", "tyre"},
                  {{"position", axle.position},
                   {"track", axle.track},
                   {"radius", axle.radius},
                   {"width", axle.width},
                   {"wheel_mass", axle.wheel_mass},
                   {"steering", axle.steering},
                   {"drive", axle.drive},
                   {"brake", axle.brake},
                   {"handbrake", axle.handbrake},
                   {"raised", axle.raised}});
    read_differential(table["differential"], axle.differential);
    sim::Suspension& suspension = axle.suspension;
    read_settings(table["suspension"], {},
                  {{"frequency", suspension.frequency},
                   {"damping", suspension.damping},
                   {"bump", suspension.bump},
                   {"droop", suspension.droop},
                   {"anti_roll", suspension.anti_roll}});
    sim::Tyre& tyre = axle.tyre;
    read_settings(table["tyre"], {},
                  {{"friction", tyre.friction},
                   {"peak_slip", tyre.peak_slip},
                   {"peak_angle", tyre.peak_angle},
                   {"sliding_grip", tyre.sliding_grip},
                   {"load_sensitivity", tyre.load_sensitivity},
                   {"rolling_resistance", tyre.rolling_resistance}});
}

void read_powertrain(const Field& root, sim::VehicleType& type) {
    read_settings(root["engine"], {"torque"}, {{"inertia", type.engine.inertia}, {"braking", type.engine.braking}});
    if (const Field curve = root["engine"]["torque"]) {
        type.engine.torque.clear();
        for (const Field& point : curve.items()) {
            const std::vector<Field> pair = point.items(2, "[rpm, N m]");
            type.engine.torque.push_back(
                {pair[0].quantity<sim::Tuning>(kAnyNumber), pair[1].quantity<sim::Tuning>(kAnyNumber)});
        }
    }
    read_settings(root["clutch"], {}, {{"torque", type.clutch.torque}, {"engaged_rpm", type.clutch.engaged_rpm}});
    sim::Gearbox& gearbox = type.gearbox;
    read_settings(root["gearbox"], {},
                  {{"automatic", gearbox.automatic},
                   {"ratios", gearbox.ratios},
                   {"reverse", gearbox.reverse},
                   {"final_drive", gearbox.final_drive},
                   {"efficiency", gearbox.efficiency},
                   {"shift_rpm", gearbox.shift_rpm},
                   {"shift_time", gearbox.shift_time}});
    read_differential(root["centre_differential"], type.centre_differential);
}

void read_handling(const Field& root, sim::VehicleType& type) {
    if (root["axle"]) {
        const std::vector<Field> axles = root["axle"].items();
        type.axles.resize(axles.size());
        for (std::size_t index = 0; index < axles.size(); ++index) read_axle(axles[index], type.axles[index]);
    }
    read_settings(root["steering"], {},
                  {{"lock", type.steering.lock},
                   {"time", type.steering.time},
                   {"halved_at", type.steering.halved_at},
                   {"ackermann", type.steering.ackermann}});
    read_settings(root["aerodynamics"], {},
                  {{"drag", type.aerodynamics.drag}, {"downforce", type.aerodynamics.downforce}});
    read_settings(root["boost"], {},
                  {{"force", type.boost.force}, {"duration", type.boost.duration}, {"recharge", type.boost.recharge}});
    sim::VehicleDamage& damage = type.damage;
    read_settings(root["damage"], {"engine_zone"},
                  {{"engine_loss", damage.engine_loss},
                   {"engine_stop", damage.engine_stop},
                   {"wheel_depth", damage.wheel_depth},
                   {"steering_bend", damage.steering_bend}});
    if (const Field zone = root["damage"]["engine_zone"]) damage.engine_zone = zone.text();
}

void read_keys(const Field& root, bool with_parts, sim::VehicleType& type, SceneBuilder& builder) {
    const Field base = root["based_on"];
    read_settings(root, {"based_on",    "cloth",         "rope",  "glass",  "panes",  "shape",   "friction",
                         "restitution", "surface",       "axle",  "engine", "clutch", "gearbox", "centre_differential",
                         "steering",    "aerodynamics",  "boost", "damage", "dents",  "tracks",  "foil",
                         "propeller",   "flight_assist", "water", "places"},
                  {{"mass", type.mass},
                   {"centre_of_mass", type.centre_of_mass},
                   {"anti_lock", type.anti_lock},
                   {"traction_control", type.traction_control}});
    const Field shape = root["shape"];
    if (shape || !base) type.shape = read_solid(shape, builder);
    if (shape) give_look_of(shape, builder);
    if (!base) type.dents = default_dents(shape.blame([&] { return sim::Shape(type.shape).bounds(); }), type.mass);
    type.material = read_material(root, builder, type.material);
    read_powertrain(root, type);
    read_handling(root, type);
    read_craft(root, type);
    if (with_parts || !root["dents"]) {
        read_dents(root["dents"], type.dents, type.shape);
    } else {
        read_dents(Field(without_keys(root["dents"], {"parts"})), type.dents, type.shape);
    }
    check_settings(root, [&] { validate(type); });
}

}  // namespace

void read_craft(const Field& root, sim::VehicleType& type) {
    read_optional_gear(root["tracks"], type.tracks);
    read_optional_gear(root["flight_assist"], type.flight_assist);
    read_gear_list(root["foil"], type.foils);
    read_gear_list(root["propeller"], type.propellers);
    read_settings(root["water"], {"drag"}, {{"buoyancy", type.water.buoyancy}});
    root["water"]["drag"].read(type.water.drag, kAnyNumber);
}

sim::VehicleType read_vehicle_type(const TypeLayers& layers, bool is_for_model, SceneBuilder& builder) {
    const std::span<const Field> tables = layers.all();
    const std::size_t with_parts = tables.size() - (is_for_model ? layers.shapeless().size() : 0);
    sim::VehicleType type;
    for (std::size_t index = 0; index < tables.size(); ++index)
        read_keys(tables[index], index < with_parts, type, builder);
    return type;
}

}  // namespace crumple::content
