#pragma once

#include <utility>

#include "protocol/replication/asset_sender.h"
#include "protocol/replication/broadcast.h"
#include "protocol/replication/byte_budget.h"
#include "protocol/replication/frame_extras.h"
#include "protocol/replication/hit_sender.h"
#include "protocol/replication/input_stream.h"
#include "protocol/replication/message_allowance.h"
#include "protocol/replication/messages.h"
#include "protocol/replication/motion_encoder.h"
#include "protocol/transport/link.h"

namespace crumple::protocol {

struct FeedSettings {
    /// kNone for a spectator.
    sim::EntityId seat = sim::EntityId::kNone;
    /// It counts everything sent, with its headers, once the client has joined.
    double bytes_per_second = 10'000;
    double interest_radius = MotionEncoder::kDefaultInterestRadius;
    int tick_rate = 60;
    Duration time_for_hello = std::chrono::seconds(15);
};

/// The server's end of one client's stream: it sends the world and receives input.
class Feed {
public:
    Feed(const FeedSettings& settings, Link::SendPacket send, Time now);

    /// Sent first, once the client has said hello. A later one takes its place.
    void offer(const Resumption& resumption);
    /// The client has connected again, perhaps from elsewhere. The stream goes on where it was.
    void resume(Time now) { link_.on_new_path(now); }

    /// A client that breaks the protocol is dismissed.
    void receive(ByteView packet, Time now);
    /// Call it after every step, once the broadcast has observed it.
    void on_step(Broadcast& broadcast, Time now);
    /// The same for all of a world's feeds, whose frames are made on that world's threads.
    static void on_step(std::span<Feed* const> feeds, Broadcast& broadcast, Time now);

    /// What the player asks for in the coming tick. It is neutral while the player is silent.
    PlayerInput next_input(Time now);
    /// The tick that the player was looking at, when they decided on the coming tick's input.
    double seen_tick() const { return input_.seen_tick(tick_); }
    Time last_heard() const { return last_heard_; }

    /// The client is sent a new State, which names the seat.
    void set_seat(sim::EntityId seat);
    void send_game_message(const SharedBytes& message, Time now);
    /// Since the last call.
    std::vector<Bytes> take_game_messages() { return std::exchange(game_messages_, {}); }

    /// Sends the reason in place of anything further.
    void dismiss(const std::string& reason, Time now);
    /// The same for a client that has only just connected. The reason waits a moment for its hello, since one that
    /// speaks another version is better told that.
    void refuse(const std::string& reason, Time now);
    bool is_dismissed() const { return phase_ == Phase::kRefused || phase_ == Phase::kDismissed; }
    const std::string& dismissal() const { return dismissal_; }
    /// For a feed that is dismissed, in place of `on_step`. Returns whether the connection can close.
    bool finish(Time now);
    /// For a feed whose world has gone, in place of `on_step`. Returns whether the client has all that it was sent, and
    /// its credential.
    bool deliver_rest(Time now);

    sim::EntityId seat() const { return seat_; }
    const Link& link() const { return link_; }
    /// Since the last call.
    std::uint64_t take_mismatches() { return std::exchange(mismatches_, 0); }

private:
    enum class Phase { kAwaitingHello, kNeedsState, kStateSent, kStreaming, kRefused, kDismissed };

    void handle(const ClientMessage& message, Time now);
    void receive_game_message(const GameMessage& message, Time now);
    /// The three parts of on_step(). The second changes nothing but this feed.
    void begin_step(Broadcast& broadcast, Time now);
    void make_frame(const Broadcast& broadcast, Time now);
    void end_step(Time now);
    void queue_messages(Broadcast& broadcast, Time now);
    void queue_contacts(const Broadcast& broadcast);
    /// Sends those that matter, and returns the rest for the frame.
    Bytes queue_hits(const Broadcast& broadcast);
    Link::Frame motion_frame(const Broadcast& broadcast, Time now);
    std::optional<OwnerState> owner_state(const Broadcast& broadcast, bool frame_goes_anyway);

    sim::EntityId seat_;
    ByteBudget budget_;
    Link::SendPacket send_;
    Link link_;
    Phase phase_ = Phase::kAwaitingHello;
    std::string dismissal_;
    SharedBytes resumption_;
    sim::Tick tick_ = 0;
    Time last_heard_;
    /// For a hello, for a farewell's acknowledgement, or before which no further State is sent.
    Time deadline_;
    AssetSender assets_;
    sim::Tick state_tick_ = 0;
    std::size_t state_bytes_ = 0;
    std::uint64_t mismatches_ = 0;

    MotionEncoder motion_;
    /// Within a step: what to flush, unless all can wait.
    std::optional<Link::Frame> frame_;
    HitSender hits_;
    Time last_frame_;
    Time last_pace_;
    bool predicts_ = false;
    sim::Tick last_owner_state_ = 0;
    bool has_contacts_ = false;
    std::size_t unbudgeted_bytes_ = 0;

    std::vector<Bytes> game_messages_;
    MessageAllowance allowance_;
    std::uint8_t clock_percent_ = 100;
    SharedBytes retuning_;

    InputBuffer input_;
    Time last_input_;
};

}  // namespace crumple::protocol
