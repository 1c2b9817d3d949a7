#pragma once

#include "crumple/client_types.h"
#include "protocol/replication/input_stream.h"
#include "protocol/transport/link.h"

namespace crumple::client {

/// Runs a player's clock far enough ahead of the server's that input arrives just before its tick, and stamps and sends
/// the input by it.
class InputPacer {
public:
    /// Until the server gives a lead, the stamps are late, so each change is applied as it arrives.
    InputPacer(int tick_rate, sim::Tick first_tick, protocol::Time now);

    /// From a frame of this tick.
    void on_lead(std::uint16_t lead, sim::Tick tick, protocol::Time now);
    void on_delivered(std::uint64_t change) { sender_.on_delivered(change); }
    /// Moves the clock on and takes the input. The frame is empty unless one is due. `seen_tick` was shown when the
    /// input was set.
    protocol::Link::Frame update(const protocol::PlayerInput& wanted, std::optional<double> seen_tick,
                                 double shown_tick, protocol::Time now);

    bool has_lead() const { return has_lead_; }
    /// The input of every step that begins by this tick is decided.
    double tick() const { return tick_; }
    /// For the step that leads from a recent tick.
    const protocol::PlayerInput& input_at(sim::Tick tick) const;

private:
    double local_ticks(protocol::Time now) const { return protocol::in_seconds(now - started_) * tick_rate_; }

    double tick_rate_;
    protocol::Time started_;
    double updated_at_ = 0;
    double lead_;
    bool has_lead_ = false;
    double tick_;
    sim::Tick decided_;

    protocol::InputSender sender_;
    std::deque<protocol::InputChange> history_{protocol::InputChange{}};
    protocol::Time last_change_;
    protocol::Time last_frame_;
};

}  // namespace crumple::client
