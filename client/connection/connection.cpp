#include "client/connection/connection.h"

#include <cmath>
#include <utility>

#include "crumple/error.h"

namespace crumple::client {
namespace {

using namespace std::chrono_literals;
using protocol::Time;
using NetcodeState = protocol::NetcodeClient::State;

/// Input goes out when it changes, but not faster than the first, and is repeated at the second.
constexpr protocol::Duration kLeastInputInterval = 15ms;
constexpr protocol::Duration kInputRepeatInterval = 30ms;

protocol::ConnectToken checked_token(protocol::ByteView bytes) {
    auto token = protocol::read_token(bytes);
    if (!token) {
        throw InputError("the token is not a netcode 1.02 connect token of 2048 bytes (it has " +
                         std::to_string(bytes.size()) + ")");
    }
    return std::move(*token);
}

std::string reason_for(NetcodeState state, const protocol::Address& server) {
    switch (state) {
        case NetcodeState::kDenied:
            return "the server is full";
        case NetcodeState::kTimedOut:
            return "the server stopped answering";
        case NetcodeState::kDisconnected:
            return "the server closed the connection";
        default:
            return "no answer from UDP " + to_string(server) + ": it cannot be reached, or it refused the token";
    }
}

std::int8_t quantised(float value, float lowest) {
    return std::isnan(value) ? std::int8_t{0}
                             : static_cast<std::int8_t>(std::lround(std::clamp(value, lowest, 1.0F) * 127));
}

}  // namespace

Connection::Connection(protocol::ByteView token, bool simulate_cloth, const protocol::SendDatagram& send, Time now)
    : simulate_cloth_(simulate_cloth),
      started_(now),
      netcode_(
          checked_token(token),
          [this, send](const protocol::Address& to, protocol::ByteView bytes) {
              statistics_.bytes_sent += bytes.size() + to.header_bytes();
              send(to, bytes);
          },
          now),
      link_(protocol::kMaxServerMessageBytes, now) {}

void Connection::receive(const protocol::Address& from, protocol::ByteView datagram, Time now) {
    statistics_.bytes_received += from == netcode_.server() ? datagram.size() + from.header_bytes() : 0;
    const auto packet = netcode_.receive(from, datagram, now);
    if (!packet) {
        return;
    }
    try {
        const protocol::Link::Received received = link_.receive(*packet, now);
        for (const protocol::Bytes& message : received.messages) {
            if (status_ != ClientStatus::kEnded) {
                handle_message(message, now);
            }
        }
        if (!received.frame.empty() && stream_) {
            protocol::MotionFrame frame = stream_->motion.decode(received.frame);
            if (!frame.is_stale) {
                stream_->clock.on_frame(frame.tick, now);
                view_.add(std::move(frame));
            }
        }
        flush({}, now);
    } catch (const InputError& error) {
        end(std::string("this client could not read what the server sent: ") + error.what());
    }
}

void Connection::update(Time now) {
    if (status_ == ClientStatus::kEnded) {
        return;
    }
    netcode_.update(now);
    if (netcode_.state() < NetcodeState::kRequesting) {
        end(reason_for(netcode_.state(), netcode_.server()));
    }
    if (netcode_.state() != NetcodeState::kConnected) {
        return;
    }
    if (status_ == ClientStatus::kConnecting) {
        status_ = ClientStatus::kJoining;
        send({protocol::Hello{protocol::kProtocolVersion, sim::kSimulationRevision}});
    }
    link_.update(now);
    flush(input_frame(now), now);
    if (stream_) {
        stream_->clock.advance(now);
        try {
            view_.show(stream_->clock.tick());
        } catch (const InputError& error) {
            end(std::string("this client cannot show what the server sent: ") + error.what());
        }
    }
}

void Connection::set_input(const Input& input) {
    wanted_input_ = {quantised(input.throttle, -1),
                     quantised(input.steer, -1),
                     quantised(input.brake, 0),
                     quantised(input.clutch, 0),
                     input.gear,
                     input.handbrake,
                     input.boost};
}

LinkStatistics Connection::statistics() const {
    LinkStatistics statistics = statistics_;
    statistics.round_trip_ms = stream_ ? 1000 * protocol::in_seconds(link_.round_trip()) : 0;
    statistics.loss_percent = 100 * link_.rate().loss();
    return statistics;
}

void Connection::handle_message(protocol::ByteView message, Time now) {
    if (message.empty()) {
        throw InputError("a message is empty");
    }
    const auto envelope = static_cast<protocol::Envelope>(message.front());
    if (envelope == protocol::Envelope::kStructureChange) {
        handle_change(message.subspan(1));
        return;
    }
    protocol::ServerMessage decoded = read_server_message(envelope, message.subspan(1));
    std::visit(sim::Overloaded{[&](const protocol::Farewell& farewell) { end(farewell.reason); },
                               [&](protocol::Welcome& first) {
                                   asset_receiver_.begin(std::exchange(first.assets, {}));
                                   welcome_ = std::move(first);
                               },
                               [&](protocol::MoreAssets& more) { asset_receiver_.receive(std::move(more.assets)); },
                               [&](protocol::AssetOffer& offer) {
                                   for (protocol::AssetRequest& request : asset_receiver_.receive(std::move(offer))) {
                                       send({std::move(request)});
                                   }
                               },
                               [&](const protocol::BlobPart& part) { asset_receiver_.receive(part); },
                               [&](const protocol::State& state) { handle_state(state, now); }},
               decoded.content);
}

protocol::Welcome& Connection::welcome() {
    if (!welcome_) {
        throw InputError("the welcome did not come first");
    }
    return *welcome_;
}

void Connection::handle_state(const protocol::State& state, Time now) {
    protocol::StructureChange whole = protocol::decode_change(state.structure, {});
    structure_ = {};
    structure_.apply(whole.delta);
    if (protocol::short_checksum(structure_) != whole.checksum) {
        ++statistics_.structure_mismatches;
        throw InputError("a whole state fails its checksum");
    }
    const sim::Tick tick = whole.tick;
    const protocol::MotionRules rules(welcome().settings);
    stream_ = Stream{{rules, tick}, {rules, tick, now}, tick};
    asset_receiver_.finish_joining();
    view_ = WorldView(welcome().settings, simulate_cloth_, shown_);
    view_.add(std::move(whole));
    view_.add(stream_->motion.decode(state.motion));
    seat_ = state.seat == sim::EntityId::kNone ? std::nullopt : std::optional(static_cast<std::uint32_t>(state.seat));
    send({protocol::StateReceived{tick}});
    if (std::exchange(status_, ClientStatus::kPlaying) != ClientStatus::kPlaying) {
        statistics_.join_ms = 1000 * protocol::in_seconds(now - started_);
        statistics_.bytes_to_join = statistics_.bytes_received;
    }
    view_.show(stream_->clock.tick());
}

void Connection::handle_change(protocol::ByteView bytes) {
    if (!stream_) {
        throw InputError("a change came before the state");
    }
    if (stream_->mismatched) {
        return;
    }
    try {
        protocol::StructureChange change = protocol::decode_change(bytes, structure_);
        structure_.apply(change.delta);
        if (protocol::short_checksum(structure_) == change.checksum) {
            stream_->newest_change = change.tick;
            view_.add(std::move(change));
            return;
        }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): against the wrong records, a change may not decode
    }
    stream_->mismatched = true;
    ++statistics_.structure_mismatches;
    send({protocol::Mismatch{stream_->newest_change}});
}

void Connection::send(const protocol::ClientMessage& message) {
    link_.send_message(protocol::share(write_message(message)));
}

protocol::Link::Frame Connection::input_frame(Time now) {
    for (const auto& [change, delivered] : link_.take_frame_fates()) {
        if (delivered) {
            input_.on_delivered(change);
        }
    }
    const protocol::Duration waited = now - last_input_frame_;
    if (!seat_ || waited < kLeastInputInterval || (!input_.set(wanted_input_) && waited < kInputRepeatInterval)) {
        return {};
    }
    last_input_frame_ = now;
    return {input_.newest(), input_.encode()};
}

void Connection::flush(const protocol::Link::Frame& frame, Time now) {
    link_.flush(now, frame, [this](protocol::ByteView packet) { netcode_.send_payload(packet); });
}

void Connection::end(const std::string& reason) {
    if (std::exchange(status_, ClientStatus::kEnded) != ClientStatus::kEnded) {
        end_reason_ = reason;
        netcode_.disconnect();
    }
}

}  // namespace crumple::client
