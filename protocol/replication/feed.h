#pragma once

#include <utility>

#include "protocol/assets/asset_sender.h"
#include "protocol/replication/broadcast.h"
#include "protocol/replication/byte_budget.h"
#include "protocol/replication/input_stream.h"
#include "protocol/replication/messages.h"
#include "protocol/replication/motion_encoder.h"
#include "protocol/transport/link.h"

namespace crumple::protocol {

/// The server's end of one client's stream: it sends the world and receives input.
class Feed {
public:
    /// `seat` is kNone for a spectator. The budget counts everything sent, with its headers, once the client has
    /// joined.
    Feed(sim::EntityId seat, double budget_bytes_per_second, Link::SendPacket send, Time now);

    /// A client that breaks the protocol is dismissed.
    void receive(ByteView packet, Time now);
    /// Call it after every step, once the broadcast has observed it.
    void on_step(Broadcast& broadcast, Time now);

    /// What the player asks for in the coming tick. It is neutral while the player is silent.
    PlayerInput next_input(Time now);

    /// Sends the reason in place of anything further.
    void dismiss(const std::string& reason, Time now);
    bool is_dismissed() const { return phase_ == Phase::kDismissed; }
    const std::string& dismissal() const { return dismissal_; }
    /// For a feed that is dismissed, in place of `on_step`. Returns whether the connection can close.
    bool finish(Time now);

    sim::EntityId seat() const { return seat_; }
    const Link& link() const { return link_; }
    /// Since the last call.
    std::uint64_t take_mismatches() { return std::exchange(mismatches_, 0); }

private:
    enum class Phase { kAwaitingHello, kNeedsState, kStateSent, kStreaming, kDismissed };

    void handle(const ClientMessage& message, Time now);
    void queue_messages(Broadcast& broadcast, Time now);
    Link::Frame motion_frame(const MotionBoard& board, Time now);

    sim::EntityId seat_;
    ByteBudget budget_;
    Link::SendPacket send_;
    Link link_;
    Phase phase_ = Phase::kAwaitingHello;
    std::string dismissal_;
    /// For a hello, for a farewell's acknowledgement, or before which no further State is sent.
    Time deadline_;
    AssetSender assets_;
    sim::Tick state_tick_ = 0;
    std::size_t state_bytes_ = 0;
    std::uint64_t mismatches_ = 0;

    MotionEncoder motion_;
    Time last_frame_;

    InputReceiver input_;
    Time last_input_;
};

}  // namespace crumple::protocol
