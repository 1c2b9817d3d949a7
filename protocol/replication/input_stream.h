#pragma once

#include <deque>
#include <optional>

#include "protocol/bytes.h"
#include "sim/world/vehicle_data.h"

// A player's controls on their way to the server. They name no seat: the connection decides whose they are.

namespace crumple::protocol {

struct PlayerInput {
    /// The first four are in 127ths.
    std::int8_t throttle = 0;
    std::int8_t steer = 0;
    std::int8_t brake = 0;
    std::int8_t clutch = 0;
    std::int8_t gear = 0;
    bool handbrake = false;
    bool boost = false;

    bool operator==(const PlayerInput&) const = default;
};

/// Held within the ranges that Controls states.
sim::Controls controls_of(const PlayerInput& input);

/// Repeats each change of input in every frame until one of those is acknowledged, so that a brief tap survives loss.
class InputSender {
public:
    static constexpr std::size_t kMaxRepeated = 8;

    /// Returns whether it is a change.
    bool set(const PlayerInput& input);
    /// The number of the latest change, which names the frame that `encode` gives.
    std::uint64_t newest() const { return newest_; }
    Bytes encode() const;
    void on_delivered(std::uint64_t change);

private:
    std::deque<PlayerInput> changes_{PlayerInput{}};
    std::uint64_t newest_ = 1;
};

/// Hands out changes of input at one a tick, whatever the rate at which they come.
class InputReceiver {
public:
    /// More would be felt as delay, so the oldest go.
    static constexpr std::size_t kMaxQueued = 4;

    /// Throws InputError.
    void receive(ByteView frame);
    const PlayerInput& next();

private:
    std::deque<PlayerInput> queued_;
    std::uint16_t newest_ = 0;
    PlayerInput current_;
};

}  // namespace crumple::protocol
