#pragma once

#include <optional>

#include "protocol/replication/hit_board.h"

namespace crumple::protocol {

/// Chooses and encodes the hits that one client is sent, within a share of its budget.
class HitSender {
public:
    /// Of a frame.
    static constexpr std::size_t kMaxFrameBytes = 255;

    /// Either may be empty.
    struct Output {
        /// With its envelope.
        Bytes message;
        Bytes in_frame;
    };

    /// The rate is that of the whole stream.
    explicit HitSender(double bytes_per_second) : bytes_per_second_(bytes_per_second) {}

    /// At every frame tick. The frames are `seconds` apart, and `pressure` is the ByteBudget's.
    Output choose(const HitBoard& board, const Listener& listener, sim::Tick frame, double seconds, double pressure);

private:
    double bytes_per_second_;
    /// Bytes. What matters may overdraw it.
    double savings_ = 0;
    double bytes_per_hit_ = 14;
};

/// For a client with this seat, or none, that looks from this point.
Listener listener_of(const sim::World& world, sim::EntityId seat, const std::optional<sim::WorldPoint>& viewpoint);

}  // namespace crumple::protocol
