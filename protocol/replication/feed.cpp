#include "protocol/replication/feed.h"

#include <array>
#include <cmath>

#include "crumple/error.h"
#include "sim/core/world_core.h"
#include "sim/dynamics/validation.h"
#include "sim/dynamics/worker_pool.h"

namespace crumple::protocol {
namespace {

using namespace std::chrono_literals;

constexpr Duration kHelloWaitOfRefusal = 2s;
/// A path that acknowledges nothing for this long, over two heartbeats, is down.
constexpr Duration kOutage = 250ms;
/// As long as a connection lasts in silence, so that the reason outlives an outage.
constexpr Duration kFarewellTimeout = 15s;
constexpr Duration kLeastTimeBetweenStates = 1s;
constexpr Duration kInputTimeout = 500ms;
/// An idle stream still sends empty frames, for the client's clock.
constexpr Duration kHeartbeat = 90ms;
/// A State waits until the link has nearly caught up, or it would be old by the time that it left.
constexpr std::size_t kBacklogForState = 64 << 10;
/// A client this far behind is sent no more changes, but a new State once it has caught up.
constexpr std::size_t kMaxBacklog = 1 << 20;

/// A game's messages cannot be left out as changes can, so a client this far behind is dismissed.
constexpr std::size_t kBacklogForGameMessages = 4 << 20;

/// Motion goes on at a trickle even while structure has overdrawn the budget.
constexpr double kLeastFrameBytes = 80;
/// Motion leaves room in a congested link for messages.
constexpr double kShareOfLinkRate = 0.7;
constexpr std::size_t kBacklogThatWaits = 4 << 10;
constexpr Duration kPaceInterval = 180ms;
constexpr int kOwnerStatesPerSecond = 15;
/// A prediction runs a round trip ahead of its owner state, and this much more for the wait for the next one.
constexpr Duration kHorizonBeyondRoundTrip = 150ms;
constexpr Duration kLongestHorizon = 600ms;
/// A list of contacts is left out while this much is still on its way.
constexpr std::size_t kBacklogForContacts = 16 << 10;

}  // namespace

Feed::Feed(const FeedSettings& settings, Link::SendPacket send, Time now)
    : seat_(settings.seat),
      budget_(settings.bytes_per_second),
      send_(std::move(send)),
      link_(kMaxClientMessageBytes, now),
      last_heard_(now),
      deadline_(now + settings.time_for_hello),
      motion_(settings.interest_radius),
      hits_(settings.bytes_per_second),
      last_frame_(now),
      allowance_(now),
      input_(settings.tick_rate),
      last_input_(now) {}

void Feed::offer(const Resumption& resumption) {
    resumption_ = share(write_message({resumption}));
    if (phase_ != Phase::kAwaitingHello && !is_dismissed()) {
        link_.send_message(resumption_);
    }
}

void Feed::set_seat(sim::EntityId seat) {
    seat_ = seat;
    if (phase_ == Phase::kStateSent || phase_ == Phase::kStreaming) {
        phase_ = Phase::kNeedsState;
    }
}

void Feed::send_game_message(const SharedBytes& message, Time now) {
    if (link_.pending_message_bytes() > state_bytes_ + kBacklogForGameMessages) {
        dismiss("this client is too far behind with the game's messages", now);
    } else if (!is_dismissed()) {
        link_.send_message(message);
    }
}

void Feed::receive_game_message(const GameMessage& message, Time now) {
    if (!allowance_.spend()) {
        dismiss("this client sent over " + std::to_string(GameMessage::kMaxPerSecond) + " messages in a second", now);
    } else if (!is_dismissed()) {
        game_messages_.push_back(message.data);
    }
}

void Feed::receive(ByteView packet, Time now) {
    last_heard_ = now;
    allowance_.earn(now, state_bytes_ > 0 && now - link_.last_progress() > kOutage);
    try {
        const Link::Received received = link_.receive(packet, now);
        for (const Bytes& message : received.messages) {
            handle(read_client_message(message), now);
        }
        if (!received.frame.empty() && !is_dismissed()) {
            input_.receive(received.frame, tick_);
            last_input_ = now;
        }
    } catch (const InputError& error) {
        dismiss(std::string("the server could not read what this client sent: ") + error.what(), now);
    }
}

void Feed::handle(const ClientMessage& message, Time now) {
    const auto on_hello = [&](const Hello& hello) {
        if (hello.protocol_version != kProtocolVersion) {
            dismiss("the server speaks protocol version " + std::to_string(kProtocolVersion) +
                        " and this client speaks version " + std::to_string(hello.protocol_version),
                    now);
        } else if (phase_ == Phase::kRefused) {
            dismiss(dismissal_, now);
        } else if (phase_ == Phase::kAwaitingHello) {
            phase_ = Phase::kNeedsState;
            deadline_ = now;
            predicts_ = hello.predicts && hello.simulation_revision == sim::kSimulationRevision;
            if (resumption_) {
                link_.send_message(resumption_);
            }
        }
    };
    const auto on_state_received = [&](const StateReceived& received) {
        if (phase_ == Phase::kStateSent && received.tick == state_tick_) {
            phase_ = Phase::kStreaming;
        }
    };
    const auto on_mismatch = [&](const Mismatch& mismatch) {
        if ((phase_ == Phase::kStateSent || phase_ == Phase::kStreaming) && mismatch.tick >= state_tick_) {
            phase_ = Phase::kNeedsState;
            ++mismatches_;
        }
    };
    const auto on_request = [&](const AssetRequest& request) { assets_.receive(request); };
    const auto on_viewpoint = [&](const Viewpoint& viewpoint) {
        sim::validate(viewpoint.position);
        motion_.set_viewpoint(viewpoint.position);
    };
    const auto on_game = [&](const GameMessage& own) { receive_game_message(own, now); };
    std::visit(sim::Overloaded{on_hello, on_state_received, on_mismatch, on_request, on_viewpoint, on_game},
               message.content);
}

void Feed::on_step(Broadcast& broadcast, Time now) { on_step(std::array{this}, broadcast, now); }

void Feed::on_step(std::span<Feed* const> feeds, Broadcast& broadcast, Time now) {
    constexpr std::size_t kFeedsPerTask = 2;
    for (Feed* feed : feeds) {
        feed->begin_step(broadcast, now);
    }
    // Between frames there is too little to share.
    const std::size_t grain = broadcast.motion().is_frame_tick() ? kFeedsPerTask : feeds.size();
    broadcast.world().core().dynamics().workers().for_ranges(feeds.size(), grain,
                                                             [&](std::size_t begin, std::size_t end, int) {
                                                                 for (Feed* feed : feeds.subspan(begin, end - begin)) {
                                                                     feed->make_frame(broadcast, now);
                                                                 }
                                                             });
    for (Feed* feed : feeds) {
        feed->end_step(now);
    }
}

void Feed::begin_step(Broadcast& broadcast, Time now) {
    link_.update(now);
    queue_messages(broadcast, now);
    tick_ = broadcast.motion().tick();
    budget_.earn(1.0 / broadcast.motion().rules().tick_rate());
}

void Feed::make_frame(const Broadcast& broadcast, Time now) {
    for (const auto& [frame, delivered] : link_.take_frame_fates()) {
        if (delivered) {
            motion_.on_delivered(static_cast<sim::Tick>(frame));
        } else {
            motion_.on_lost(static_cast<sim::Tick>(frame));
        }
    }
    queue_contacts(broadcast);
    // A little news waits for the next frame, since a packet of its own would be mostly headers.
    if (phase_ != Phase::kStreaming || broadcast.motion().is_frame_tick() ||
        link_.pending_message_bytes() >= kBacklogThatWaits) {
        frame_ = motion_frame(broadcast, now);
    }
}

void Feed::end_step(Time now) {
    if (!frame_) {
        return;
    }
    link_.flush(now, *std::exchange(frame_, std::nullopt), [this](ByteView packet) {
        if (phase_ == Phase::kStreaming && !assets_.is_downloading()) {
            const std::size_t bytes = packet.size() + Link::kLowerLayerBytes;
            const std::size_t exempt = std::min(bytes, unbudgeted_bytes_);
            unbudgeted_bytes_ -= exempt;
            budget_.spend(static_cast<double>(bytes - exempt));
        }
        send_(packet);
    });
}

void Feed::queue_messages(Broadcast& broadcast, Time now) {
    if (phase_ == Phase::kAwaitingHello && now > deadline_) {
        dismiss("this client never said hello", now);
    }
    if (phase_ == Phase::kAwaitingHello || is_dismissed()) {
        return;
    }
    assets_.send(broadcast.assets(), link_);
    if (std::exchange(clock_percent_, broadcast.clock_percent()) != broadcast.clock_percent()) {
        link_.send_message(share(write_message({ClockSpeed{clock_percent_}})));
    }
    // A client that is behind gets only the latest, once it has caught up.
    if (retuning_ != broadcast.retuning() && link_.pending_message_bytes() <= state_bytes_ + kMaxBacklog) {
        retuning_ = broadcast.retuning();
        link_.send_message(retuning_);
    }
    if ((phase_ == Phase::kStateSent || phase_ == Phase::kStreaming) && broadcast.change()) {
        if (link_.pending_message_bytes() > state_bytes_ + kMaxBacklog) {
            phase_ = Phase::kNeedsState;
        } else {
            link_.send_message(broadcast.change());
        }
    }
    const MotionBoard& board = broadcast.motion();
    if (phase_ == Phase::kNeedsState && assets_.is_ready() && board.is_frame_tick() && now >= deadline_ &&
        link_.pending_message_bytes() <= kBacklogForState) {
        const Bytes keyframe = motion_.encode_keyframe(board, broadcast.main_body_of(seat_));
        const SharedBytes state = share(write_message({State{seat_, broadcast.whole_structure(), keyframe}}));
        link_.send_message(state);
        state_bytes_ = state->size();
        state_tick_ = board.tick();
        deadline_ = now + kLeastTimeBetweenStates;
        phase_ = Phase::kStateSent;
    }
}

void Feed::queue_contacts(const Broadcast& broadcast) {
    if (phase_ != Phase::kStreaming) {
        return;
    }
    if (broadcast.contacts() && link_.pending_message_bytes() < kBacklogForContacts) {
        const Bytes message = write_message({Contacts{encode_contacts(*broadcast.contacts(), motion_.viewpoint())}});
        // They are outside the budget, so that looking at a world does not change how it is sent.
        unbudgeted_bytes_ += message.size();
        link_.send_message(share(message));
        has_contacts_ = true;
    } else if (!broadcast.shows_contacts() && std::exchange(has_contacts_, false)) {
        link_.send_message(share(write_message({Contacts{}})));
    }
}

Bytes Feed::queue_hits(const Broadcast& broadcast) {
    const MotionBoard& board = broadcast.motion();
    // They go on while a client waits for a second State.
    if (!board.is_frame_tick() || state_bytes_ == 0 || is_dismissed() ||
        link_.pending_message_bytes() > state_bytes_ + kMaxBacklog) {
        return {};
    }
    const double frame_seconds = static_cast<double>(board.rules().frame_interval()) / board.rules().tick_rate();
    auto [message, in_frame] =
        hits_.choose(broadcast.hits(), listener_of(broadcast.world(), seat_, motion_.viewpoint()), board.tick(),
                     frame_seconds, budget_.pressure());
    if (!message.empty()) {
        link_.send_message(share(std::move(message)));
    }
    return in_frame;
}

Link::Frame Feed::motion_frame(const Broadcast& broadcast, Time now) {
    const MotionBoard& board = broadcast.motion();
    Bytes hits = queue_hits(broadcast);
    if (!board.is_frame_tick() || (phase_ != Phase::kStateSent && phase_ != Phase::kStreaming)) {
        return {};
    }
    const bool has_news = motion_.survey(board, budget_.pressure(), budget_.overload());
    if (phase_ != Phase::kStreaming || !link_.may_send()) {
        return {};
    }
    const bool is_due = has_news || !hits.empty() || now - last_frame_ >= kHeartbeat;
    FrameExtras extras{.owner = owner_state(broadcast, is_due), .hits = std::move(hits)};
    if (!is_due && !extras.owner) {
        return {};
    }
    last_frame_ = now;
    if (now - last_pace_ >= kPaceInterval) {
        last_pace_ = now;
        extras.pace = {input_.lead(),
                       static_cast<std::uint16_t>(std::min(std::ceil(broadcast.tick_seconds() * 1e5), 65'535.0))};
    }
    Bytes frame = write_extras(std::move(extras));
    const double frame_seconds = static_cast<double>(board.rules().frame_interval()) / board.rules().tick_rate();
    const double affordable =
        std::min(budget_.available(), link_.rate().bytes_per_second() * frame_seconds * kShareOfLinkRate);
    const double room = std::max(std::min(affordable, double{Link::kMaxFrameBytes}) - static_cast<double>(frame.size()),
                                 kLeastFrameBytes);
    put(frame, motion_.encode_frame(board, static_cast<std::size_t>(room)));
    return {static_cast<std::uint64_t>(board.tick()), std::move(frame)};
}

std::optional<OwnerState> Feed::owner_state(const Broadcast& broadcast, bool frame_goes_anyway) {
    const MotionBoard& board = broadcast.motion();
    if (!predicts_ || tick_ - last_owner_state_ < board.rules().tick_rate() / kOwnerStatesPerSecond) {
        return std::nullopt;
    }
    const Duration horizon = std::min(link_.round_trip() + kHorizonBeyondRoundTrip, kLongestHorizon);
    const sim::Vicinity near = vicinity_of(broadcast.world(), seat_, sim::Duration::of(horizon / 1ms, 1000));
    const auto is_resting = [&](const sim::Actor& actor) {
        return board.entries()[slot_of(actor.body)].exact.gait == Gait::kResting;
    };
    // An empty one goes too, so that a seat that cannot be predicted now, such as a ragdoll, stops being so.
    if (!frame_goes_anyway && std::ranges::all_of(near.actors, is_resting)) {
        return std::nullopt;
    }
    for (const sim::Actor& actor : near.actors) {
        if (!is_resting(actor)) {
            motion_.insist_on(slot_of(actor.body));
        }
    }
    last_owner_state_ = tick_;
    return owner_state_of(near);
}

PlayerInput Feed::next_input(Time now) {
    const PlayerInput input = input_.next(tick_);
    return now - last_input_ > kInputTimeout || is_dismissed() ? PlayerInput{} : input;
}

void Feed::dismiss(const std::string& reason, Time now) {
    if (phase_ != Phase::kDismissed) {
        link_.send_message(share(write_message({Farewell{reason}})));
        phase_ = Phase::kDismissed;
        dismissal_ = reason;
        deadline_ = now + kFarewellTimeout;
    }
}

void Feed::refuse(const std::string& reason, Time now) {
    phase_ = Phase::kRefused;
    dismissal_ = reason;
    deadline_ = now + kHelloWaitOfRefusal;
}

bool Feed::finish(Time now) {
    if (phase_ == Phase::kRefused && now >= deadline_) {
        dismiss(dismissal_, now);
    }
    return deliver_rest(now) || now >= deadline_;
}

bool Feed::deliver_rest(Time now) {
    link_.update(now);
    link_.flush(now, {}, send_);
    return phase_ != Phase::kAwaitingHello && phase_ != Phase::kRefused && link_.pending_message_bytes() == 0;
}

}  // namespace crumple::protocol
