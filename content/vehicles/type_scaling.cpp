#include "content/vehicles/type_scaling.h"

namespace crumple::content {
namespace {

/// The mass that the settings which the author left alone were chosen for.
double tuned_mass(const TypeLayers& layers, const sim::VehicleType& type) {
    double mass = to_double(type.mass);
    for (const Field& table : layers.built_in()) table["mass"].read(mass, ranges::kMass);
    return mass;
}

void scale_axles(double mass, std::span<const Field> own, std::vector<sim::Axle>& axles) {
    for (std::size_t index = 0; index < axles.size(); ++index) {
        std::vector<Field> tables;
        for (const Field& table : own) {
            if (const std::vector<Field> items = table["axle"].items(); index < items.size())
                tables.push_back(items[index]);
        }
        sim::Axle& axle = axles[index];
        if (!is_given(tables, {"wheel_mass"})) scale_setting(axle.wheel_mass, mass, 0.0101, 99'000);
        if (!is_given(tables, {"brake"})) scale_setting(axle.brake, mass, 0, 1e7);
        if (!is_given(tables, {"handbrake"})) scale_setting(axle.handbrake, mass, 0, 1e7);
        if (!is_given(tables, {"differential", "preload"})) scale_setting(axle.differential.preload, mass, 0, 1e6);
    }
}

/// The clutch and the flywheel go with the engine, so an author's own engine keeps them too.
void scale_engine(double mass, std::span<const Field> own, sim::VehicleType& type) {
    if (is_given(own, {"engine", "torque"})) return;
    const double peak =
        to_double(std::ranges::max(type.engine.torque, {}, &sim::TorquePoint::newton_metres).newton_metres);
    const double factor = std::min(mass, 30'000 / std::max(peak, 1.0));
    for (sim::TorquePoint& point : type.engine.torque) scale_setting(point.newton_metres, factor, 0, 30'000);
    if (!is_given(own, {"engine", "inertia"})) scale_setting(type.engine.inertia, factor, 2e-6, 9'000);
    if (!is_given(own, {"engine", "braking"})) scale_setting(type.engine.braking, factor, 0, 30'000);
    if (!is_given(own, {"clutch", "torque"})) scale_setting(type.clutch.torque, factor, 0.002, 1e6);
}

/// Wings keep their loading, and so the speeds of take-off and stall.
void scale_craft(double mass, std::span<const Field> own, sim::VehicleType& type) {
    if (type.tracks && !is_given(own, {"tracks", "steering_force"}))
        scale_setting(type.tracks->steering_force, mass, 0, 1e8);
    if (!is_given(own, {"foil"})) {
        for (sim::Foil& foil : type.foils) scale_setting(foil.area, mass, 0.002, 1'000);
    }
    if (!is_given(own, {"propeller"})) {
        for (sim::Propeller& propeller : type.propellers) scale_setting(propeller.thrust, mass, 0, 1e8);
    }
}

}  // namespace

Growth scale_type(Vec3d size, const TypeLayers& layers, sim::VehicleType& type) {
    const std::span<const Field> own = layers.own();
    const double tuned = tuned_mass(layers, type);
    if (!is_given(own, {"mass"})) scale_setting(type.mass, size.x * size.y * size.z, 0.101, 1e6);
    const Growth growth{size, to_double(type.mass) / tuned};
    scale_axles(growth.mass, own, type.axles);
    scale_engine(growth.mass, own, type);
    scale_craft(growth.mass, own, type);
    if (!is_given(own, {"centre_differential", "preload"}))
        scale_setting(type.centre_differential.preload, growth.mass, 0, 1e6);
    if (!is_given(own, {"boost", "force"})) scale_setting(type.boost.force, growth.mass, 0, 1e8);
    const double face = std::min(size.x * size.y, growth.mass);
    if (!is_given(own, {"aerodynamics", "drag"})) scale_setting(type.aerodynamics.drag, face, 0, 1'000);
    if (!is_given(own, {"aerodynamics", "downforce"})) scale_setting(type.aerodynamics.downforce, face, 0, 1'000);
    // A crash spends m v^2 / 2 as F d + k d^2 / 2. For d to grow by g at any speed, F goes as m / g and k as m / g^2.
    const double force = growth.mass / growth.depth();
    if (!is_given(own, {"dents", "strength"})) scale_setting(type.dents.strength, force, 0.02, 1e11);
    if (!is_given(own, {"dents", "stiffness"})) scale_setting(type.dents.stiffness, force / growth.depth(), 0.02, 1e12);
    return growth;
}

}  // namespace crumple::content
