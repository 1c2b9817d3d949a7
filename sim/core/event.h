// What happened in a tick. Traces print an event's kEventType, then its fields under their own names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/core/breakable_data.h"
#include "sim/core/character_data.h"
#include "sim/core/dent_data.h"
#include "sim/core/game_data.h"
#include "sim/core/ids.h"
#include "sim/core/joint_data.h"
#include "sim/core/vehicle_data.h"

namespace crumple::sim {

/// Two bodies hit each other.
struct ContactEvent {
    static constexpr std::string_view kEventType = "contact";
    EntityId a = EntityId::kNone;
    EntityId b = EntityId::kNone;
    BodyId body_a = BodyId::kNone;
    BodyId body_b = BodyId::kNone;
    WorldPoint point;
    /// From a to b.
    Direction normal;
    /// At which they were closing.
    Speed speed;
    Impulse impulse;
    SurfaceId surface_a{};
    SurfaceId surface_b{};

    CRUMPLE_FIELDS(ContactEvent, a, b, body_a, body_b, point, normal, speed, impulse, surface_a, surface_b)
};

struct SensorEvent {
    static constexpr std::string_view kEventType = "sensor";
    EntityId sensor = EntityId::kNone;
    EntityId entity = EntityId::kNone;
    BodyId body = BodyId::kNone;
    /// False when it has left.
    bool entered = false;

    CRUMPLE_FIELDS(SensorEvent, sensor, entity, body, entered)
};

/// A body left the world's bounds, and has been removed.
struct OutOfBoundsEvent {
    static constexpr std::string_view kEventType = "out_of_bounds";
    EntityId entity = EntityId::kNone;
    BodyId body = BodyId::kNone;
    WorldPoint position;

    CRUMPLE_FIELDS(OutOfBoundsEvent, entity, body, position)
};

struct RaycastEvent {
    static constexpr std::string_view kEventType = "raycast";
    EntityId hit = EntityId::kNone;
    BodyId body = BodyId::kNone;
    /// The ray's end, if it hit nothing.
    WorldPoint point;
    Direction normal;
    Length distance;
    SurfaceId surface{};
    QueryId id = 0;
    /// Of a character.
    std::string limb;

    CRUMPLE_FIELDS(RaycastEvent, hit, body, point, normal, distance, surface, id, limb)
};

struct ShotEvent {
    static constexpr std::string_view kEventType = "shot";
    EntityId by = EntityId::kNone;
    WorldPoint from;
    /// The tick whose poses it met.
    Tick seen_tick = 0;
    EntityId hit = EntityId::kNone;
    BodyId body = BodyId::kNone;
    std::string limb;
    /// Its end, if it hit nothing.
    WorldPoint point;
    Tuning damage;
    QueryId id = 0;

    CRUMPLE_FIELDS(ShotEvent, by, from, seen_tick, hit, body, limb, point, damage, id)
};

struct ExplosionEvent {
    static constexpr std::string_view kEventType = "explosion";
    EntityId by = EntityId::kNone;
    WorldPoint position;
    Length inner_radius;
    Length outer_radius;
    ImpulsePerArea impulse;

    CRUMPLE_FIELDS(ExplosionEvent, by, position, inner_radius, outer_radius, impulse)
};

struct SweepEvent {
    static constexpr std::string_view kEventType = "sweep";
    EntityId hit = EntityId::kNone;
    BodyId body = BodyId::kNone;
    /// Where the shape touches; the sweep's end, if it hit nothing.
    WorldPoint point;
    Direction normal;
    /// How far the shape got.
    Length distance;
    SurfaceId surface{};
    QueryId id = 0;

    CRUMPLE_FIELDS(SweepEvent, hit, body, point, normal, distance, surface, id)
};

struct OverlapEvent {
    static constexpr std::string_view kEventType = "overlap";
    std::vector<EntityId> hits;
    QueryId id = 0;

    CRUMPLE_FIELDS(OverlapEvent, hits, id)
};

/// A command changed nothing, for this reason.
struct RefusedEvent {
    static constexpr std::string_view kEventType = "refused";
    /// Its place among the tick's commands, from 0.
    std::uint32_t command = 0;
    std::string reason;
    /// Of a query or a shot.
    QueryId id = 0;

    CRUMPLE_FIELDS(RefusedEvent, command, reason, id)
};

struct EventContent
    : std::variant<ContactEvent, SensorEvent, OutOfBoundsEvent, RaycastEvent, SweepEvent, OverlapEvent, RefusedEvent,
                   BreakableEvent, VehicleEvent, JointEvent, GameInput, CharacterEvent, ShotEvent, ExplosionEvent> {
    CRUMPLE_DECLARE_VARIANT(EventContent);
};

struct Event {
    /// The tick that the step led to. A command for tick 5 answers at tick 6.
    Tick tick = 0;
    EventContent what;

    CRUMPLE_FIELDS(Event, tick, what)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::Event);
