#include "content/vehicles/type_file.h"

#include "content/scene/common_keys.h"
#include "content/scene/shapes.h"
#include "content/vehicles/craft_keys.h"
#include "content/vehicles/dent_table.h"
#include "content/vehicles/settings.h"
#include "sim/collision/shape.h"

namespace crumple::content {
namespace {

constexpr int kMostBases = 8;

void read_differential(const Field& table, sim::Differential& differential) {
    read_settings(table, {"kind"}, Setting{"preload", differential.preload}, Setting{"lock", differential.lock});
    table["kind"].read(differential.kind, {"open", "limited_slip", "locked"});
}

void read_axle(const Field& table, sim::Axle& axle) {
    read_settings(table, {"differential", "suspension", "tyre"}, Setting{"position", axle.position},
                  Setting{"track", axle.track}, Setting{"radius", axle.radius}, Setting{"width", axle.width},
                  Setting{"wheel_mass", axle.wheel_mass}, Setting{"steering", axle.steering},
                  Setting{"drive", axle.drive}, Setting{"brake", axle.brake}, Setting{"handbrake", axle.handbrake},
                  Setting{"raised", axle.raised});
    read_differential(table["differential"], axle.differential);
    sim::Suspension& suspension = axle.suspension;
    read_settings(table["suspension"], {}, Setting{"frequency", suspension.frequency},
                  Setting{"damping", suspension.damping}, Setting{"bump", suspension.bump},
                  Setting{"droop", suspension.droop}, Setting{"anti_roll", suspension.anti_roll});
    sim::Tyre& tyre = axle.tyre;
    read_settings(table["tyre"], {}, Setting{"friction", tyre.friction}, Setting{"peak_slip", tyre.peak_slip},
                  Setting{"peak_angle", tyre.peak_angle}, Setting{"sliding_grip", tyre.sliding_grip},
                  Setting{"load_sensitivity", tyre.load_sensitivity},
                  Setting{"rolling_resistance", tyre.rolling_resistance});
}

void read_powertrain(const Field& root, sim::VehicleType& type) {
    read_settings(root["engine"], {"torque"}, Setting{"inertia", type.engine.inertia},
                  Setting{"braking", type.engine.braking});
    if (const Field curve = root["engine"]["torque"]) {
        type.engine.torque.clear();
        for (const Field& point : curve.items()) {
            const std::vector<Field> pair = point.items(2, "[rpm, N m]");
            type.engine.torque.push_back(
                {pair[0].quantity<sim::Tuning>(kAnyNumber), pair[1].quantity<sim::Tuning>(kAnyNumber)});
        }
    }
    read_settings(root["clutch"], {}, Setting{"torque", type.clutch.torque},
                  Setting{"engaged_rpm", type.clutch.engaged_rpm});
    sim::Gearbox& gearbox = type.gearbox;
    read_settings(root["gearbox"], {}, Setting{"automatic", gearbox.automatic}, Setting{"ratios", gearbox.ratios},
                  Setting{"reverse", gearbox.reverse}, Setting{"final_drive", gearbox.final_drive},
                  Setting{"efficiency", gearbox.efficiency}, Setting{"shift_rpm", gearbox.shift_rpm},
                  Setting{"shift_time", gearbox.shift_time});
    read_differential(root["centre_differential"], type.centre_differential);
}

void read_handling(const Field& root, sim::VehicleType& type) {
    if (root["axle"]) {
        const std::vector<Field> axles = root["axle"].items();
        type.axles.resize(axles.size());
        for (std::size_t index = 0; index < axles.size(); ++index) read_axle(axles[index], type.axles[index]);
    }
    read_settings(root["steering"], {}, Setting{"lock", type.steering.lock}, Setting{"time", type.steering.time},
                  Setting{"halved_at", type.steering.halved_at}, Setting{"ackermann", type.steering.ackermann});
    read_settings(root["aerodynamics"], {}, Setting{"drag", type.aerodynamics.drag},
                  Setting{"downforce", type.aerodynamics.downforce});
    read_settings(root["boost"], {}, Setting{"force", type.boost.force}, Setting{"duration", type.boost.duration},
                  Setting{"recharge", type.boost.recharge});
    sim::VehicleDamage& damage = type.damage;
    read_settings(root["damage"], {"engine_zone"}, Setting{"engine_loss", damage.engine_loss},
                  Setting{"wheel_depth", damage.wheel_depth}, Setting{"steering_bend", damage.steering_bend});
    if (const Field zone = root["damage"]["engine_zone"]) damage.engine_zone = zone.text();
}

sim::VehicleType read_type(const Field& source, SceneBuilder& builder, int depth);

sim::VehicleType read_keys(const Field& root, SceneBuilder& builder, int depth) {
    const Field base = root["based_on"];
    if (base && depth == kMostBases) base.fail("leads through more than 8 types; is one of them based on itself?");
    sim::VehicleType type = base ? read_type(base, builder, depth + 1) : sim::VehicleType{};
    read_settings(root, {"based_on",    "cloth",         "rope",  "glass",  "panes",  "shape",   "friction",
                         "restitution", "surface",       "axle",  "engine", "clutch", "gearbox", "centre_differential",
                         "steering",    "aerodynamics",  "boost", "damage", "dents",  "tracks",  "foil",
                         "propeller",   "flight_assist", "water"},
                  Setting{"mass", type.mass}, Setting{"centre_of_mass", type.centre_of_mass},
                  Setting{"anti_lock", type.anti_lock}, Setting{"traction_control", type.traction_control});
    const Field shape = root["shape"];
    if (shape || !base) type.shape = read_solid(shape, builder);
    if (shape) give_look_of(shape, builder);
    if (!base) type.dents = default_dents(shape.blame([&] { return sim::Shape(type.shape).bounds(); }), type.mass);
    type.material = read_material(root, builder, type.material);
    read_powertrain(root, type);
    read_handling(root, type);
    read_craft(root, type);
    read_dents(root["dents"], type.dents, type.shape);
    check_settings(root, [&] { validate(type); });
    return type;
}

sim::VehicleType read_type(const Field& source, SceneBuilder& builder, int depth) {
    if (source.is<Value::Table>()) return read_keys(source, builder, depth);
    const Document document = source.open("vehicles");
    return read_keys(Field(document), builder, depth);
}

}  // namespace

sim::VehicleType read_vehicle_type(const Field& type, SceneBuilder& builder) { return read_type(type, builder, 0); }

}  // namespace crumple::content
