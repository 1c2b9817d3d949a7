// What characters add to entities, commands, events and structure.
#pragma once

#include <variant>

#include "sim/characters/character_state.h"
#include "sim/world/ids.h"

namespace crumple::sim {

/// Its position is that of its feet.
struct CharacterDef {
    CharacterType type;
    Filter filter;

    CRUMPLE_FIELDS(CharacterDef, type, filter)
};

/// Held until the character's next Walk. A velocity past Intent::kFastest counts as that.
struct Walk {
    EntityId target = EntityId::kNone;
    Intent intent;

    CRUMPLE_FIELDS(Walk, target, intent)
};

/// Seats a character in a vehicle that nobody is in. With none named, that is the nearest within kReach.
struct EnterVehicle {
    static constexpr Length kReach = 2_m;

    EntityId target = EntityId::kNone;
    EntityId vehicle = EntityId::kNone;

    CRUMPLE_FIELDS(EnterVehicle, target, vehicle)
};

/// Stands a character beside its vehicle, wherever there is room.
struct LeaveVehicle {
    EntityId target = EntityId::kNone;

    CRUMPLE_FIELDS(LeaveVehicle, target)
};

using CharacterCommand = std::variant<Walk, EnterVehicle, LeaveVehicle>;

struct BoardingEvent {
    static constexpr std::string_view kEventType = "boarding";

    EntityId entity = EntityId::kNone;
    EntityId vehicle = EntityId::kNone;
    /// False when it has left.
    bool entered = false;

    CRUMPLE_FIELDS(BoardingEvent, entity, vehicle, entered)
};

using CharacterEvent = std::variant<BoardingEvent>;

struct CharacterRecord {
    Posture posture = Posture::kStand;
    Footing footing = Footing::kAirborne;
    /// What it sits in.
    EntityId vehicle = EntityId::kNone;

    CRUMPLE_FIELDS(CharacterRecord, posture, footing, vehicle)
};

}  // namespace crumple::sim
