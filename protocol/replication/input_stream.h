#pragma once

#include <deque>

#include "protocol/bytes.h"
#include "protocol/replication/player_input.h"

// A player's controls on their way to the server.
//
// Each change is stamped with the tick that it is meant for, so that the server applies it where the client's
// prediction did. The server measures how a client's frames arrive, and tells it how far ahead to stamp them: that
// lead, less the time on the way, is the server's input buffer.

namespace crumple::protocol {

/// Clocks are sent as 16 bits of eighths of a tick.
inline constexpr double kClockSteps = 8;
inline constexpr double kClockPeriod = 65'536 / kClockSteps;

struct InputChange {
    /// It is meant for the step that leads from this tick.
    sim::Tick tick = 0;
    PlayerInput input;
    /// What the player was looking at as they made it. A runner goes 8 cm in a tick, so this is sent finely.
    std::optional<double> seen_tick;
};

/// A client's clocks as it sends a frame, in ticks.
struct InputClocks {
    /// It counts real time from any start, and is never corrected.
    double local = 0;
    /// The newest step whose input is decided.
    sim::Tick input = 0;
    /// What the player is looking at.
    double shown = 0;
};

/// Repeats each change of input in every frame until one of those is acknowledged, so that a brief tap survives loss.
class InputSender {
public:
    static constexpr std::size_t kMaxRepeated = 8;

    /// Returns whether it is a change. Ticks must not fall.
    bool set(sim::Tick tick, const PlayerInput& input, std::optional<double> seen_tick = {});
    /// The number of the latest change, which names the frame that `encode` gives.
    std::uint64_t newest() const { return newest_; }
    Bytes encode(const InputClocks& clocks) const;
    void on_delivered(std::uint64_t change);

private:
    std::deque<InputChange> changes_{InputChange{}};
    std::uint64_t newest_ = 1;
};

/// Holds each change until its tick. One that comes late is applied at once, and still for a whole tick.
class InputBuffer {
public:
    static constexpr std::size_t kMaxQueued = 32;
    /// Of those whose tick has passed. More would be felt as delay, so the oldest go.
    static constexpr std::size_t kMaxOverdue = 4;
    /// Whatever its stamp says, a change waits no longer than this.
    static constexpr double kMaxWaitSeconds = 0.25;

    explicit InputBuffer(int tick_rate) : tick_rate_(tick_rate) {}

    /// `tick` is the world's. Throws InputError.
    void receive(ByteView frame, sim::Tick tick);
    /// For the step that leads from `tick`.
    const PlayerInput& next(sim::Tick tick);

    /// What the client should add to its local clock to get its input's tick, as it is sent. Nothing before a frame.
    std::optional<std::uint16_t> lead() const;
    /// How many ticks before its input's tick the player's picture is.
    double view_lag() const { return view_lag_; }
    /// What the player was looking at, when they decided on the input for the step that leads from `tick`.
    double seen_tick(sim::Tick tick) const {
        return last_change_.tick == tick && last_change_.seen_tick ? *last_change_.seen_tick
                                                                   : static_cast<double>(tick) - view_lag_;
    }

private:
    void learn_lead(double needed);

    int tick_rate_;
    std::deque<InputChange> queued_;
    std::uint16_t newest_ = 0;
    /// With the tick at which it was applied.
    InputChange last_change_;
    std::optional<double> lead_;
    double view_lag_ = 0;
};

}  // namespace crumple::protocol
