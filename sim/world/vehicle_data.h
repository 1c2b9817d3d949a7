// What vehicles and dents add to assets, entities, commands, events and structure.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "sim/dents/dent_record.h"
#include "sim/dynamics/body_def.h"
#include "sim/vehicles/controls.h"
#include "sim/vehicles/vehicle_type.h"
#include "sim/vehicles/wheel_pose.h"
#include "sim/world/ids.h"

namespace crumple::sim {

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

using VehicleCommand = std::variant<Drive>;

struct DentEvent {
    static constexpr std::string_view kEventType = "dent";
    EntityId entity = EntityId::kNone;
    WorldPoint point;
    /// Added since the entity's last DentEvent.
    Length depth;
    /// What made it, unless that was a command.
    EntityId by = EntityId::kNone;

    CRUMPLE_FIELDS(DentEvent, entity, point, depth, by)
};

/// A damage zone has reached a higher level.
struct ZoneEvent {
    static constexpr std::string_view kEventType = "zone";
    EntityId entity = EntityId::kNone;
    std::string zone;
    std::uint32_t level = 0;
    WorldPoint point;
    /// Of the zone's deepest dent.
    Length depth;
    EntityId by = EntityId::kNone;

    CRUMPLE_FIELDS(ZoneEvent, entity, zone, level, point, depth, by)
};

/// A part has come open, and swings on its hinge as this body.
struct PartOpenedEvent {
    static constexpr std::string_view kEventType = "open";
    EntityId entity = EntityId::kNone;
    std::string part;
    BodyId body = BodyId::kNone;

    CRUMPLE_FIELDS(PartOpenedEvent, entity, part, body)
};

/// A part or a wheel has come off.
struct PartLostEvent {
    static constexpr std::string_view kEventType = "detach";
    EntityId entity = EntityId::kNone;
    std::string part;
    BodyId body = BodyId::kNone;

    CRUMPLE_FIELDS(PartLostEvent, entity, part, body)
};

struct WindowEvent {
    static constexpr std::string_view kEventType = "shatter";
    EntityId entity = EntityId::kNone;
    std::string part;
    WorldPoint point;

    CRUMPLE_FIELDS(WindowEvent, entity, part, point)
};

/// An open part has swung shut, and its body is gone.
struct PartLatchedEvent {
    static constexpr std::string_view kEventType = "latch";
    EntityId entity = EntityId::kNone;
    std::string part;

    CRUMPLE_FIELDS(PartLatchedEvent, entity, part)
};

using VehicleEvent = std::variant<DentEvent, ZoneEvent, PartOpenedEvent, PartLostEvent, WindowEvent, PartLatchedEvent>;

}  // namespace crumple::sim
