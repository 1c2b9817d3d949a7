// What vehicles add to entities, commands and motion.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "sim/core/dent_data.h"
#include "sim/core/ids.h"
#include "sim/dynamics/body_def.h"

namespace crumple::sim {

struct Controls {
    /// From -1 to 1; negative reverses.
    Tuning throttle;
    /// From 0 to 1.
    Tuning brake;
    /// From -1 to 1; positive turns right.
    Tuning steer;
    bool handbrake = false;
    bool boost = false;
    /// The gear to hold, or -1 for reverse. 0 lets an automatic gearbox choose, and is a manual one's neutral.
    std::int8_t gear = 0;
    /// The pedal, from 0 to 1. At 1 the engine drives nothing.
    Tuning clutch;
    /// From -1 to 1, for what flies. Positive lifts the nose, and lowers the right wing.
    Tuning pitch;
    Tuning roll;

    /// With each value held to its range.
    Controls clamped() const {
        Controls result = *this;
        result.throttle = std::clamp(throttle, -Tuning::one(), Tuning::one());
        result.brake = std::clamp(brake, Tuning{}, Tuning::one());
        result.steer = std::clamp(steer, -Tuning::one(), Tuning::one());
        result.gear = std::max(gear, std::int8_t{-1});
        result.clutch = std::clamp(clutch, Tuning{}, Tuning::one());
        result.pitch = std::clamp(pitch, -Tuning::one(), Tuning::one());
        result.roll = std::clamp(roll, -Tuning::one(), Tuning::one());
        return result;
    }

    CRUMPLE_FIELDS(Controls, throttle, brake, steer, handbrake, boost, gear, clutch, pitch, roll)
};

struct WheelPose {
    /// Positive turns right.
    Angle steer;
    /// How far it has rolled, from 0 up to a turn.
    Angle roll;
    /// How far the suspension has let it down from its place at rest.
    Length drop;
    bool contact = false;

    CRUMPLE_FIELDS(WheelPose, steer, roll, drop, contact)
};

/// A wheel whose tyre has burst stands lower by this share of its radius. Its `drop` includes that.
inline constexpr Ratio kFlatTyreSink = 0.2_ratio;

struct VehicleDef {
    AssetId type{};
    Filter filter;

    CRUMPLE_FIELDS(VehicleDef, type, filter)
};

/// Held until the vehicle's next Drive. Controls outside their ranges count as the nearest value inside.
struct Drive {
    EntityId target = EntityId::kNone;
    Controls controls;

    CRUMPLE_FIELDS(Drive, target, controls)
};

struct BurstTyre {
    EntityId target = EntityId::kNone;
    /// Such as "wheel_1_left".
    std::string part;

    CRUMPLE_FIELDS(BurstTyre, target, part)
};

/// Until a Repair.
struct StopEngine {
    EntityId target = EntityId::kNone;

    CRUMPLE_FIELDS(StopEngine, target)
};

using VehicleCommand = std::variant<Drive, BurstTyre, StopEngine, OpenPart, RemovePart>;

struct TyreBurstEvent {
    static constexpr std::string_view kEventType = "burst";
    EntityId entity = EntityId::kNone;
    std::string part;
    WorldPoint point;

    CRUMPLE_FIELDS(TyreBurstEvent, entity, part, point)
};

/// A wheel has been pushed so far into the body that it no longer turns.
struct WheelJammedEvent {
    static constexpr std::string_view kEventType = "jam";
    EntityId entity = EntityId::kNone;
    std::string part;

    CRUMPLE_FIELDS(WheelJammedEvent, entity, part)
};

struct EngineStoppedEvent {
    static constexpr std::string_view kEventType = "engine_stop";
    EntityId entity = EntityId::kNone;

    CRUMPLE_FIELDS(EngineStoppedEvent, entity)
};

using VehicleEvent = std::variant<DentEvent, ZoneEvent, PartOpenedEvent, PartLostEvent, WindowEvent, PartLatchedEvent,
                                  WindowCrackedEvent, TyreBurstEvent, WheelJammedEvent, EngineStoppedEvent>;

}  // namespace crumple::sim
