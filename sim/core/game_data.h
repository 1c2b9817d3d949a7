// What a server records for the game above it. These change nothing: each only answers with an event.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "sim/core/ids.h"
#include "sim/dynamics/body_def.h"

namespace crumple::sim {

/// The asker's own number for a query or a shot.
using QueryId = std::uint32_t;

/// A change of a player's spare controls. It is both the command and its event.
struct GameInput {
    static constexpr std::string_view kEventType = "input";
    EntityId entity = EntityId::kNone;
    std::uint16_t buttons = 0;
    /// From -1 to 1.
    std::array<Tuning, 4> axes{};
    /// The tick that the player was looking at.
    Tick seen_tick = 0;

    CRUMPLE_FIELDS(GameInput, entity, buttons, axes, seen_tick)
};

/// The result of a ray that was cast at an earlier tick's poses. It answers as a Raycast does, with these values.
struct JudgedRay {
    /// kNone if it hit nothing.
    BodyId body = BodyId::kNone;
    WorldPoint point;
    Direction normal;
    Length distance;
    SurfaceId surface{};
    /// Of a character.
    std::string limb;
    /// The ray's, as it would be if it had turned with the body since.
    Direction direction;
    Tick seen_tick = 0;
    QueryId id = 0;

    CRUMPLE_FIELDS(JudgedRay, body, point, normal, distance, surface, limb, direction, seen_tick, id)
};

}  // namespace crumple::sim
