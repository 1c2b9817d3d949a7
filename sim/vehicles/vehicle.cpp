#include "sim/vehicles/vehicle.h"

#include <algorithm>

#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

/// Springs are set for this, whatever the world's gravity is.
constexpr Acceleration kStandardGravity = 9.81_mps2;

// `sixteenths` of a turn from the bottom of the wheel.
Offset on_rim(const Axle& axle, int sixteenths) {
    const auto [sine, cosine] = sine_cosine(kPi * sixteenths / 8);
    return {{}, -axle.radius * cosine, axle.radius * sine};
}

SharedConvex tread_of(const Axle& axle) {
    HullDef hull{{{axle.width / 2, {}, {}}, {-axle.width / 2, {}, {}}}};
    for (const int step : {-4, -2, -1, 0, 1, 2, 4}) hull.points.push_back(on_rim(axle, step));
    return make_convex(hull);
}

}  // namespace

VehicleBuild::VehicleBuild(VehicleType settings) : type(std::move(settings)) {
    validate(type);
    shape = std::make_shared<const Shape>(type.shape);
    mass = properties_of(*shape, type.mass);
    mass.centre = type.centre_of_mass;
    const auto on_ground = static_cast<int>(2 * std::ranges::count(type.axles, Length{}, &Axle::raised));
    mean_load = type.mass * kStandardGravity / std::max(on_ground, 1);
    Number total_drive;
    for (const Axle& axle : type.axles) total_drive += wide(axle.drive);
    for (const Axle& axle : type.axles) {
        const Mass carried = type.mass * load_share(type, axle);
        const Frequency omega = axle.suspension.frequency * kPi * 2;
        axles.push_back({.tread = tread_of(axle),
                         .tyre = std::make_shared<const Shape>(ShapeDef{CylinderDef{axle.radius, axle.width}}),
                         .load_at_rest = carried * kStandardGravity,
                         .spring = carried * omega * omega,
                         .damper = carried * omega * axle.suspension.damping * 2,
                         .inertia = axle.wheel_mass * axle.radius * axle.radius * 0.6_ratio,
                         .drive_share = axle.drive / total_drive / 2});
    }
}

VehicleBuild VehicleBuild::changed(const BodyChanges& changes) const {
    const VehicleTuning tuning = changes.tuning.value_or(VehicleTuning{});
    const auto scaled = []<class T>(T value, Tuning share, T most) {
        const auto product = wide(value) * wide(share);
        if constexpr (std::is_same_v<T, std::remove_const_t<decltype(product)>>) {
            return std::min(product, most);
        } else {
            return to<T>(std::min(product, wide(most)));
        }
    };
    VehicleType tuned = type;
    tuned.mass = changes.mass.value_or(type.mass);
    for (TorquePoint& point : tuned.engine.torque)
        point.newton_metres = scaled(point.newton_metres, tuning.power, 30'000_tuning);
    tuned.clutch.torque = scaled(type.clutch.torque, std::max(tuning.power, Tuning::one()), Torque::of(1'000'000));
    for (Axle& axle : tuned.axles) {
        axle.tyre.friction = scaled(axle.tyre.friction, tuning.grip, 100_tuning);
        axle.brake = scaled(axle.brake, tuning.brakes, Torque::of(100'000'000));
    }
    tuned.steering.lock = scaled(type.steering.lock, tuning.steering, std::max(1.2_rad, type.steering.lock));
    tuned.aerodynamics.drag = scaled(type.aerodynamics.drag, tuning.drag, Area::of(1'000));
    VehicleBuild build(std::move(tuned));
    build.shape = shape;
    return build;
}

VehicleState new_vehicle(const VehicleBuild& build, BodyId body, Speed forward_speed) {
    VehicleState state{.body = body, .locks = std::vector<AngularImpulse>(build.type.wheel_count())};
    for (std::size_t wheel = 0; wheel < build.type.wheel_count(); ++wheel) {
        state.wheels.push_back({.spin = forward_speed / build.type.axle_of(wheel).radius});
    }
    return state;
}

void validate(const VehicleState& state, const VehicleType& type) {
    require(state.wheels.size() == type.wheel_count() && state.locks.size() == type.wheel_count(),
            "a vehicle must have the wheels of its type");
    require(state.controls == state.controls.clamped(), "a vehicle's controls are out of range");
    require(state.powertrain.gear >= -1 && state.powertrain.gear <= std::ssize(type.gearbox.ratios),
            "a vehicle is in a gear that its type does not have");
    require_within("a vehicle's steering", state.turn, "-1", "1");
    require_within("a vehicle's boost", state.boost_used, "0", "1");
    require_within("a vehicle's engine damage", state.engine_loss, "0", "1");
    for (const WheelState& wheel : state.wheels) {
        for (const Angle angle : {wheel.pose.steer, wheel.pose.roll, wheel.bend}) {
            require_within("a wheel's angle", angle, "-7", "7");
        }
        require_within("a wheel's drop", wheel.pose.drop, "-6", "6");
        require_within("a wheel's shift", wheel.shift, "-128", "128");
    }
}

Length reach_of_wheels(const VehicleType& type, const VehicleState& state) {
    Length reach;
    for (std::size_t wheel = 0; wheel < state.wheels.size(); ++wheel) {
        const Axle& axle = type.axle_of(wheel);
        reach = std::max(reach, component_sum(mount_of(type, wheel, state.wheels[wheel])) +
                                    abs(state.wheels[wheel].pose.drop) + axle.radius + axle.width);
    }
    return reach;
}

std::optional<WheelHit> cast_ray_at_wheels(const VehicleBuild& build, const VehicleState& state, Segment ray) {
    std::optional<WheelHit> first;
    for (std::size_t index = 0; index < state.wheels.size(); ++index) {
        const WheelState& wheel = state.wheels[index];
        if (wheel.torn_off) continue;
        const Basis steered = basis_of(rotation_about(kAxisY, -wheel.pose.steer));
        const Transform tyre{{-steered.y, steered.x, steered.z},
                             mount_of(build.type, index, wheel) - along(kAxisY, wheel.pose.drop)};
        const std::optional<ShapeHit> hit = cast_ray(
            *build.axles[index / 2].tyre, {tyre.unapply(ray.from), unrotate(tyre.basis, ray.direction), ray.length});
        if (!hit) continue;
        first = WheelHit{{hit->distance, tyre.apply(hit->point), rotate(tyre.basis, hit->normal)}, index};
        ray.length = hit->distance;
    }
    return first;
}

HullDef loose_wheel_hull(const VehicleType& type, std::size_t wheel) {
    const Axle& axle = type.axle_of(wheel);
    HullDef hull;
    for (int step = 0; step < 16; ++step) {
        for (const int side : {-2, 2}) {
            hull.points.push_back(type.hub_of(wheel) + on_rim(axle, step) + along(kAxisX, axle.width / side));
        }
    }
    return hull;
}

}  // namespace crumple::sim

CRUMPLE_DEFINE_TYPE(crumple::sim::VehicleState);
