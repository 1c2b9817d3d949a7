// What vehicles and dents add to assets, entities, commands, events and structure.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "sim/dynamics/body_def.h"
#include "sim/world/ids.h"

namespace crumple::sim {

struct VehicleType {
    ShapeDef shape;

    CRUMPLE_FIELDS(VehicleType, shape)
};

struct VehicleDef {
    AssetId type{};

    CRUMPLE_FIELDS(VehicleDef, type)
};

struct Controls {
    /// From -1 to 1; negative reverses.
    Tuning throttle;
    /// From 0 to 1.
    Tuning brake;
    /// From -1 to 1; positive turns right.
    Tuning steer;
    bool handbrake = false;

    CRUMPLE_FIELDS(Controls, throttle, brake, steer, handbrake)
};

/// Held until the vehicle's next Drive.
struct Drive {
    EntityId target = EntityId::kNone;
    Controls controls;

    CRUMPLE_FIELDS(Drive, target, controls)
};

using VehicleCommand = std::variant<Drive>;

struct DentEvent {
    static constexpr std::string_view kEventType = "dent";
    EntityId entity = EntityId::kNone;
    WorldPoint point;
    Length depth;

    CRUMPLE_FIELDS(DentEvent, entity, point, depth)
};

using VehicleEvent = std::variant<DentEvent>;

/// What a client knows of a body's dents.
struct DentRecord {
    std::vector<std::int16_t> offsets;

    CRUMPLE_FIELDS(DentRecord, offsets)
};

struct WheelPose {
    /// Positive turns right.
    Angle steer;
    /// How far it has rolled, from 0 up to a turn.
    Angle roll;
    /// How far the suspension has let it down.
    Length drop;
    bool contact = false;

    CRUMPLE_FIELDS(WheelPose, steer, roll, drop, contact)
};

}  // namespace crumple::sim
