#include "protocol/replication/feed.h"

#include "crumple/error.h"

namespace crumple::protocol {
namespace {

using namespace std::chrono_literals;

constexpr Duration kHelloTimeout = 15s;
constexpr Duration kFarewellTimeout = 2s;
constexpr Duration kLeastTimeBetweenStates = 1s;
constexpr Duration kInputTimeout = 500ms;
/// An idle stream still sends empty frames, for the client's clock.
constexpr Duration kHeartbeat = 90ms;
/// A State waits until the link has nearly caught up, or it would be old by the time that it left.
constexpr std::size_t kBacklogForState = 64 << 10;
/// A client this far behind is sent no more changes, but a new State once it has caught up.
constexpr std::size_t kMaxBacklog = 1 << 20;

/// Motion goes on at a trickle even while structure has overdrawn the budget.
constexpr double kLeastFrameBytes = 80;
/// Motion leaves room in a congested link for messages.
constexpr double kShareOfLinkRate = 0.7;

}  // namespace

Feed::Feed(sim::EntityId seat, double budget_bytes_per_second, Link::SendPacket send, Time now)
    : seat_(seat),
      budget_(budget_bytes_per_second),
      send_(std::move(send)),
      link_(kMaxClientMessageBytes, now),
      deadline_(now + kHelloTimeout),
      last_frame_(now),
      last_input_(now) {}

void Feed::receive(ByteView packet, Time now) {
    try {
        const Link::Received received = link_.receive(packet, now);
        for (const Bytes& message : received.messages) {
            handle(read_client_message(message), now);
        }
        if (!received.frame.empty() && !is_dismissed()) {
            input_.receive(received.frame);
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
        } else if (phase_ == Phase::kAwaitingHello) {
            phase_ = Phase::kNeedsState;
            deadline_ = now;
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
    std::visit(sim::Overloaded{on_hello, on_state_received, on_mismatch, on_request}, message.content);
}

void Feed::on_step(Broadcast& broadcast, Time now) {
    link_.update(now);
    for (const auto& [frame, delivered] : link_.take_frame_fates()) {
        if (delivered) {
            motion_.on_delivered(static_cast<sim::Tick>(frame));
        } else {
            motion_.on_lost(static_cast<sim::Tick>(frame));
        }
    }
    queue_messages(broadcast, now);
    const MotionBoard& board = broadcast.motion();
    budget_.earn(1.0 / board.rules().tick_rate());
    link_.flush(now, motion_frame(board, now), [this](ByteView packet) {
        if (phase_ == Phase::kStreaming && !assets_.is_downloading()) {
            budget_.spend(static_cast<double>(packet.size() + Link::kLowerLayerBytes));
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

Link::Frame Feed::motion_frame(const MotionBoard& board, Time now) {
    if (!board.is_frame_tick() || (phase_ != Phase::kStateSent && phase_ != Phase::kStreaming)) {
        return {};
    }
    const bool has_news = motion_.survey(board, budget_.pressure());
    if (phase_ != Phase::kStreaming || !link_.may_send() || (!has_news && now - last_frame_ < kHeartbeat)) {
        return {};
    }
    last_frame_ = now;
    const double frame_seconds = static_cast<double>(board.rules().frame_interval()) / board.rules().tick_rate();
    const double affordable =
        std::min(budget_.available(), link_.rate().bytes_per_second() * frame_seconds * kShareOfLinkRate);
    const double room = std::clamp(affordable, kLeastFrameBytes, double{Link::kMaxFrameBytes});
    return {static_cast<std::uint64_t>(board.tick()), motion_.encode_frame(board, static_cast<std::size_t>(room))};
}

PlayerInput Feed::next_input(Time now) {
    const PlayerInput input = input_.next();
    return now - last_input_ > kInputTimeout || is_dismissed() ? PlayerInput{} : input;
}

void Feed::dismiss(const std::string& reason, Time now) {
    if (!is_dismissed()) {
        link_.send_message(share(write_message({Farewell{reason}})));
        phase_ = Phase::kDismissed;
        dismissal_ = reason;
        deadline_ = now + kFarewellTimeout;
    }
}

bool Feed::finish(Time now) {
    link_.update(now);
    link_.flush(now, {}, send_);
    return link_.pending_message_bytes() == 0 || now >= deadline_;
}

}  // namespace crumple::protocol
