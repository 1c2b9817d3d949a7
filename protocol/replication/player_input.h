#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sim/core/command.h"

namespace crumple {
struct Input;
}

namespace crumple::protocol {

/// So that a turn wraps as 16 bits do.
inline constexpr sim::Angle kAimStep = sim::kPi / 32'768;
/// Of a finite angle in radians.
std::int16_t aim_steps(double angle);

/// A player's controls. They name no seat: the connection decides whose they are.
struct PlayerInput {
    /// These four are in 127ths.
    std::int8_t throttle = 0;
    std::int8_t steer = 0;
    std::int8_t brake = 0;
    std::int8_t clutch = 0;
    std::int8_t gear = 0;
    bool handbrake = false;
    bool boost = false;
    /// For the game's own use. The axes are in 32,767ths.
    std::uint16_t buttons = 0;
    std::array<std::int16_t, 4> axes{};
    /// In 127ths.
    std::int8_t pitch = 0;
    std::int8_t roll = 0;
    /// For a character. The first two are in 127ths, and the last is a sim::Posture.
    std::int8_t walk_x = 0;
    std::int8_t walk_z = 0;
    bool jump = false;
    bool use = false;
    std::int8_t posture = 0;
    /// The two angles count only if it aims. They are in steps of kAimStep.
    bool aims = false;
    std::int16_t aim_yaw = 0;
    std::int16_t aim_pitch = 0;
    bool sprint = false;
    bool mantle = false;
    bool grab = false;
    bool toss = false;
    bool next_place = false;

    /// Whether the two differ in no switch, so that skipping one for the other loses no press.
    bool switches_like(const PlayerInput& other) const {
        return gear == other.gear && handbrake == other.handbrake && boost == other.boost && buttons == other.buttons &&
               jump == other.jump && use == other.use && mantle == other.mantle && grab == other.grab &&
               toss == other.toss && next_place == other.next_place;
    }

    CRUMPLE_FIELDS(PlayerInput, throttle, steer, brake, clutch, gear, handbrake, boost, buttons, axes, pitch, roll,
                   walk_x, walk_z, jump, use, posture, aims, aim_yaw, aim_pitch, sprint, mantle, grab, toss, next_place)
};

/// Each holds every value to its range.
PlayerInput quantised(const Input& input);
Input real_input(const PlayerInput& sent);

/// What the input makes an entity of this kind do, with each value held to its range. Nothing for a kind that cannot be
/// steered. The server and a client's prediction both go by this.
std::optional<sim::Command> command_for(sim::EntityId seat, const sim::EntityKind& kind, const PlayerInput& input);

/// The spare buttons and axes.
sim::GameInput game_input_of(sim::EntityId seat, const PlayerInput& input);

}  // namespace crumple::protocol
