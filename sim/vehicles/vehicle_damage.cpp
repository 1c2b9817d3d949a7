#include "sim/vehicles/vehicle_damage.h"

#include <algorithm>
#include <string>
#include <utility>

#include "sim/dents/dent_record.h"
#include "sim/dents/part_names.h"
#include "sim/math/assert.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

/// Of the dent that tears a wheel off.
constexpr Number kBurstShare = 0.5_number;
constexpr Number kJamShare = 0.75_number;
constexpr Angle kMostAxleTurn = 0.17_rad;

static_assert(2 * kMaxAxles <= 32, "a record has a bit for each wheel");
constexpr std::uint32_t bit_of_wheel(std::size_t wheel) { return std::uint32_t{1} << wheel; }

// How near a wheel is to coming off, which it does at 1.
Number wear_of_wheel(const VehicleType& type, const Lattice& pressed, std::size_t wheel) {
    const Length depth = type.damage.wheel_depth;
    return depth > Length{} ? length(pressed.offset_at(type.hub_of(wheel))) / depth : Number{};
}

// An axle stays square to the middle line of the body, which no fold moves sideways. Positive turns right.
Angle turn_of_axle(const Axle& axle, const Lattice& lattice) {
    const auto aside = [&](Length ahead) { return lattice.offset_at({{}, axle.radius, axle.position + ahead}).x; };
    const Number slope = (aside(-axle.radius) - aside(axle.radius)) / (axle.radius * 2);
    return std::clamp(arc_tangent(slope, 1_number), -kMostAxleTurn, kMostAxleTurn);
}

void move_mount(const VehicleType& type, const Lattice& lattice, std::size_t index, Number wear, WheelState& wheel) {
    const Axle& axle = type.axle_of(index);
    const Offset hub = type.hub_of(index);
    // The ground and the spring decide its height.
    wheel.shift = lattice.offset_at(hub);
    wheel.shift.y = {};
    // A knock from outside turns the wheel in. Only those that steer can be bent so.
    const int side = hub.x > Length{} ? 1 : -1;
    wheel.bend = to<Angle>(type.damage.steering_bend * std::min(wear, 1_number) * abs(axle.steering) * side);
    if (!type.tracks) wheel.bend += turn_of_axle(axle, lattice);
}

}  // namespace

std::optional<std::size_t> wheel_named(const VehicleType& type, std::string_view name) {
    for (std::size_t wheel = 0; wheel < type.wheel_count(); ++wheel) {
        if (name_of_wheel(wheel) == name) return wheel;
    }
    return std::nullopt;
}

void import_damage(const VehicleType& type, const DentRecord& record, VehicleState& state) {
    const Lattice lattice = lattice_of(record);
    for (std::size_t index = 0; index < state.wheels.size(); ++index) {
        WheelState& wheel = state.wheels[index];
        const Number wear = wear_of_wheel(type, lattice, index);
        move_mount(type, lattice, index, wear, wheel);
        wheel.jammed = wear >= kJamShare && !type.tracks;
        wheel.burst = (record.burst_tyres & bit_of_wheel(index)) != 0;
        wheel.torn_off = (record.lost_wheels & bit_of_wheel(index)) != 0;
    }
    if (record.engine_stopped) state.engine_loss = Tuning::one();
}

void repair_damage(VehicleState& state) {
    state.engine_loss = {};
    for (WheelState& wheel : state.wheels) {
        wheel.bend = {};
        wheel.shift = {};
        wheel.torn_off = wheel.burst = wheel.jammed = false;
    }
}

void VehicleHarm::follow_dents() {
    wear_engine();
    for (std::size_t index = 0; index < state_.wheels.size(); ++index) {
        if (!state_.wheels[index].torn_off) wear_wheel(index);
    }
}

void VehicleHarm::wear_engine() {
    const VehicleDamage& damage = build_.type.damage;
    const std::vector<DamageZone>& zones = build_.type.dents.zones;
    const auto zone = std::ranges::find(zones, damage.engine_zone, &DamageZone::name);
    if (zone == zones.end() || dents_.state.engine_stopped) return;
    CRUMPLE_ASSERT(!zone->levels.empty());
    const Number share = dents_.pressed().depth_in(zone->box) / zone->levels.back();
    state_.engine_loss = to<Tuning>(damage.engine_loss * std::min(share, 1_number));
    if (damage.engine_stop > Tuning{} && share >= wide(damage.engine_stop)) stop_engine();
}

void VehicleHarm::wear_wheel(std::size_t index) {
    const VehicleType& type = build_.type;
    WheelState& wheel = state_.wheels[index];
    const Number wear = wear_of_wheel(type, dents_.pressed(), index);
    move_mount(type, dents_.state.lattice, index, wear, wheel);
    if (wear >= 1_number) return tear_off_wheel(index);
    if (type.tracks) return;
    if (wear >= kBurstShare) burst_tyre(index);
    if (wear >= kJamShare && !std::exchange(wheel.jammed, true))
        world_.emit(VehicleEvent{WheelJammedEvent{entity(), name_of_wheel(index)}});
}

void VehicleHarm::burst_tyre(std::size_t index) {
    WheelState& wheel = state_.wheels[index];
    if (wheel.torn_off || std::exchange(wheel.burst, true)) return;
    dents_.state.burst_tyres |= bit_of_wheel(index);
    world_.dynamics().keep_awake(state_.body);
    const Pose pose = world_.dynamics().body(state_.body).pose();
    world_.emit(VehicleEvent{
        TyreBurstEvent{entity(), name_of_wheel(index), pose.to_world(mount_of(build_.type, index, wheel))}});
}

void VehicleHarm::tear_off_wheel(std::size_t index) {
    WheelState& wheel = state_.wheels[index];
    if (std::exchange(wheel.torn_off, true)) return;
    const Axle& axle = build_.type.axle_of(index);
    const Offset hub = build_.type.hub_of(index);
    const int side = hub.x > Length{} ? 1 : -1;
    // The chassis has no wheel arches, so the wheel comes off beside it.
    const Aabb bounds = build_.shape->bounds().merged(dents_.shape()->bounds());
    const Length clear = (side > 0 ? bounds.high.x : bounds.low.x) + (axle.width / 2 + 0.01_m) * side - hub.x;
    const BodyId body = parts_.break_off(dents_, name_of_wheel(index), loose_wheel_hull(build_.type, index),
                                         axle.wheel_mass, {clear, 0.01_m, wheel.shift.z});
    dents_.state.lost_wheels |= bit_of_wheel(index);
    // Clients must not draw it both on the chassis and off it.
    parts_.publish(dents_);
    world_.dynamics().keep_awake(state_.body);
    world_.emit(VehicleEvent{PartLostEvent{entity(), name_of_wheel(index), body}});
}

void VehicleHarm::stop_engine() {
    if (std::exchange(dents_.state.engine_stopped, true)) return;
    state_.engine_loss = Tuning::one();
    world_.emit(VehicleEvent{EngineStoppedEvent{entity()}});
}

}  // namespace crumple::sim
