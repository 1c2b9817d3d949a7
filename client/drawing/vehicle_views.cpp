#include "client/drawing/vehicle_views.h"

#include <numbers>

#include "client/drawing/denting.h"
#include "client/view/floats.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::client::drawing {
namespace {

template <class Quantity>
float as_float(Quantity value) {
    return float_array(value)[0];
}

Wheel wheel_of(const Body& body, std::size_t index) {
    return index < body.wheels.size() ? body.wheels[index] : Wheel{};
}

/// The gear that an automatic gearbox would hold at full throttle, with the clutch in.
EngineState estimate_engine(const sim::VehicleType& type, const Body& body) {
    float spin = 0;
    float shares = 0;
    for (std::size_t index = 0; index < type.wheel_count(); ++index) {
        const float share = as_float(type.axle_of(index).drive);
        spin += share * wheel_of(body, index).spin;
        shares += share;
    }
    const sim::Gearbox& gearbox = type.gearbox;
    if (shares <= 0 || gearbox.ratios.empty() || type.engine.torque.empty()) return {};
    const float shaft_rpm = spin / shares * as_float(gearbox.final_drive) * 30 / std::numbers::pi_v<float>;
    EngineState engine{-shaft_rpm * as_float(gearbox.reverse), -1};
    if (shaft_rpm >= 0) {
        engine.gear = 0;
        for (const sim::Tuning ratio : gearbox.ratios) {
            engine = {shaft_rpm * as_float(ratio), engine.gear + 1};
            if (engine.rpm <= as_float(gearbox.shift_rpm)) break;
        }
    }
    engine.rpm =
        std::clamp(engine.rpm, as_float(type.engine.torque.front().rpm), as_float(type.engine.torque.back().rpm));
    return engine;
}

WheelView view_of_wheel(const Figure& figure, const sim::VehicleType& type, const Body& body, std::uint32_t index) {
    const Wheel wheel = wheel_of(body, index);
    const WheelPlace place = place_of_wheel(figure, body, index);
    WheelView view{.entity = body.entity,
                   .index = index,
                   .position = in_world(body, place.centre),
                   .rotation = composed(body.rotation, place.turn),
                   .radius = as_float(type.axle_of(index).radius),
                   .width = as_float(type.axle_of(index).width),
                   .attached = figure.has_wheel(index),
                   .steer = wheel.steer,
                   .roll = wheel.roll,
                   .drop = wheel.drop,
                   .spin = wheel.spin};
    view.contact = wheel.contact && view.attached;
    if (!view.contact) return view;
    const Float3 arm = rotated(body.rotation, place.centre - kUp * view.radius - floats(type.centre_of_mass));
    const Float3 velocity = body.velocity + cross(body.angular_velocity, arm);
    const Rotation aim = composed(body.rotation, turn_about(kUp, -wheel.steer));
    view.slip = dot(velocity, rotated(aim, kForward)) - wheel.spin * view.radius;
    view.side_slip = dot(velocity, rotated(aim, kLeft));
    return view;
}

}  // namespace

WheelPlace place_of_wheel(const Figure& figure, const Body& body, std::uint32_t wheel) {
    const Wheel state = wheel_of(body, wheel);
    const Float3 hub = figure.mould->vehicle ? floats(figure.mould->vehicle->hub_of(wheel)) : Float3{};
    // It stays in its arch as that is pushed about, and on the ground.
    Float3 shift = offset_at(figure.lattice, hub);
    shift[1] = -state.drop;
    return {hub, hub + shift, composed(turn_about(kUp, -state.steer), turn_about(kLeft, state.roll))};
}

VehicleView view_of_vehicle(const Figure& figure, const Body& body, std::vector<WheelView>& wheels) {
    wheels.clear();
    if (!figure.mould->vehicle) return {};
    const sim::VehicleType& type = *figure.mould->vehicle;
    for (std::uint32_t index = 0; index < type.wheel_count(); ++index) {
        wheels.push_back(view_of_wheel(figure, type, body, index));
    }
    std::vector<ZoneState> zones;
    add_zones(figure, zones);
    float damage = 0;
    for (std::size_t index = 0; index < zones.size(); ++index) {
        const std::vector<sim::Length>& levels = type.dents.zones[index].levels;
        if (levels.empty() || levels.back() <= sim::Length{}) continue;
        damage += std::min(zones[index].depth / as_float(levels.back()), 1.0F) / static_cast<float>(zones.size());
    }
    const EngineState engine = body.engine ? *body.engine : estimate_engine(type, body);
    return {.entity = body.entity,
            .body = body.id,
            .speed = dot(body.velocity, rotated(body.rotation, kForward)),
            .engine_rpm = engine.rpm,
            .gear = engine.gear,
            .engine_is_exact = body.engine.has_value(),
            .damage = damage,
            .wheels = wheels};
}

void add_zones(const Figure& figure, std::vector<ZoneState>& zones) {
    if (!figure.mould->dents || !figure.is_main()) return;
    for (std::size_t index = 0; index < figure.zone_depths.size(); ++index) {
        const sim::DamageZone& zone = figure.mould->dents->zones[index];
        const sim::Length depth = figure.zone_depths[index];
        const auto level = std::ranges::upper_bound(zone.levels, depth) - zone.levels.begin();
        zones.push_back({figure.lattice.entity, figure.lattice.body, zone.name, floats(zone.box.low),
                         floats(zone.box.high), as_float(depth), static_cast<std::uint32_t>(level),
                         static_cast<std::uint32_t>(zone.levels.size())});
    }
}

}  // namespace crumple::client::drawing
