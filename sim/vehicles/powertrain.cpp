#include "sim/vehicles/powertrain.h"

#include <algorithm>

#include "sim/math/assert.h"
#include "sim/math/trigonometry.h"
#include "sim/math/tuning.h"

namespace crumple::sim {
namespace {

constexpr Frequency kOneRpm = wide(kPi) / 30_s;

// Engine turns for each turn of the wheels.
Number ratio_of(const Gearbox& gearbox, int gear) {
    CRUMPLE_ASSERT(gear >= -1 && gear <= std::ssize(gearbox.ratios));
    if (gear == 0) return {};
    return wide(gear < 0 ? -gearbox.reverse : gearbox.ratios[gear - 1]) * gearbox.final_drive;
}

struct Pedals {
    Tuning throttle;
    Tuning brake;
    int gear = 0;
};

// It goes by the road's speed and not the wheels', so that wheelspin does not change up.
int automatic_gear(const Gearbox& gearbox, int gear, Tuning throttle, Frequency rolling_spin) {
    const auto rpm_in = [&](int candidate) { return ratio_of(gearbox, candidate) * rolling_spin / kOneRpm; };
    const Number change_up = wide(gearbox.shift_rpm * interpolate(0.5_tuning, Tuning::one(), throttle));
    if (gear < 1) return 1;
    if (gear < std::ssize(gearbox.ratios) && throttle > Tuning{} && rpm_in(gear) > change_up) return gear + 1;
    while (gear > 1 && rpm_in(gear - 1) < change_up * 0.7_ratio) --gear;
    return gear;
}

Pedals read_pedals(const Gearbox& gearbox, const PowertrainState& state, const Controls& controls,
                   const PowertrainLoad& load) {
    const Tuning throttle = abs(controls.throttle);
    if (controls.gear != 0 || !gearbox.automatic) {
        const int gear = std::min<int>(controls.gear, static_cast<int>(gearbox.ratios.size()));
        return {gear < 0 ? throttle : std::max(controls.throttle, Tuning{}), controls.brake, gear};
    }
    const bool reversing = controls.throttle < Tuning{} || (controls.throttle == Tuning{} && state.gear < 0);
    if (throttle > Tuning{} && (reversing ? load.forward_speed : -load.forward_speed) > 1_mps) {
        return {{}, std::max(controls.brake, throttle), state.gear};
    }
    if (reversing) return {throttle, controls.brake, -1};
    if (state.shifting > Duration{}) return {throttle, controls.brake, std::max<int>(state.gear, 1)};
    return {throttle, controls.brake, automatic_gear(gearbox, state.gear, throttle, load.rolling_spin)};
}

Torque engine_torque(const Engine& engine, Tuning rpm, Tuning throttle) {
    const Tuning idle = engine.torque.front().rpm;
    const Tuning cut_off = engine.torque.back().rpm;
    CRUMPLE_ASSERT(idle < cut_off);
    if (rpm >= cut_off) throttle = {};
    return torque_at(engine, rpm) * throttle -
           engine.braking * ((rpm - idle) / (cut_off - idle)) * (Tuning::one() - throttle);
}

}  // namespace

Torque torque_at(const Engine& engine, Tuning rpm) {
    CRUMPLE_ASSERT(!engine.torque.empty());
    const auto above = std::ranges::upper_bound(engine.torque, rpm, {}, &TorquePoint::rpm);
    const TorquePoint& low = above == engine.torque.begin() ? *above : above[-1];
    const TorquePoint& high = above == engine.torque.end() ? low : *above;
    const Tuning fraction = high.rpm == low.rpm ? Tuning{} : to<Tuning>((rpm - low.rpm) / (high.rpm - low.rpm));
    return Torque::of(1) * interpolate(low.newton_metres, high.newton_metres, fraction);
}

PowertrainOutput run_powertrain(const VehicleType& type, PowertrainState& state, const Controls& controls,
                                const PowertrainLoad& load, Duration step) {
    CRUMPLE_ASSERT(controls == controls.clamped() && step > Duration{});
    const Engine& engine = type.engine;
    const Tuning idle = engine.torque.front().rpm;
    const Pedals pedals = read_pedals(type.gearbox, state, controls, load);
    state.shifting = std::max(state.shifting - step, Duration{});
    // Only a change between forward gears takes time: the clutch is out anyway when moving off.
    if (pedals.gear != state.gear && pedals.gear > 0 && state.gear > 0) state.shifting = type.gearbox.shift_time;
    state.gear = static_cast<std::int8_t>(pedals.gear);
    state.rpm = std::max(state.rpm, idle);

    const bool shifting = state.shifting > Duration{};
    const Number ratio = ratio_of(type.gearbox, state.gear);
    const Torque made = engine_torque(engine, state.rpm, shifting ? Tuning{} : pedals.throttle * load.available);
    const Number bite = std::min((state.rpm - idle) / (type.clutch.engaged_rpm - idle), 1_number);
    const Number engagement = shifting || state.gear == 0 ? Number{} : bite * (Tuning::one() - controls.clutch);
    const Torque capacity = type.clutch.torque * engagement;
    const Torque to_match = made + engine.inertia * (state.rpm * kOneRpm - ratio * load.spin) / step;
    const Torque passed = std::clamp(to_match, -capacity, capacity);
    state.rpm = std::max(idle, state.rpm + to<Tuning>((made - passed) * step / engine.inertia / kOneRpm));

    // A clutch that holds makes the engine part of the wheels: they get all of its torque and all of its inertia.
    const bool holds = passed == to_match && capacity > Torque{};
    return {(holds ? made : passed) * ratio * type.gearbox.efficiency,
            engine.inertia * ratio * ratio * (holds ? 1_number : engagement), pedals.brake};
}

}  // namespace crumple::sim
