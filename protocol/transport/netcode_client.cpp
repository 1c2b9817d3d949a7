#include "protocol/transport/netcode_client.h"

#include <utility>

#include "protocol/transport/move_request.h"

namespace crumple::protocol {

NetcodeClient::NetcodeClient(ConnectToken token, SendDatagram send, Time now)
    : token_(std::move(token)), send_(std::move(send)), started_(now), now_(now) {
    enter(State::kRequesting);
}

void NetcodeClient::update(Time now) {
    now_ = now;
    if (state_ < State::kRequesting) {
        return;
    }
    const auto lifetime = static_cast<double>(token_.request.expires - token_.created);
    if (state_ != State::kConnected && in_seconds(now - started_) >= lifetime) {
        state_ = State::kTokenExpired;
    } else if (!token_.terms.timed_out(now - last_received_)) {
        if (now - last_sent_ >= kRepeatInterval) {
            repeat();
        }
    } else if (state_ == State::kConnected) {
        state_ = State::kTimedOut;
    } else {
        try_next_server(state_ == State::kRequesting ? State::kRequestTimedOut : State::kResponseTimedOut);
    }
}

std::optional<Bytes> NetcodeClient::receive(const Address& from, ByteView datagram, Time now) {
    now_ = now;
    if (state_ < State::kRequesting || from != server()) {
        return std::nullopt;
    }
    auto packet = open_packet(datagram, token_.request.protocol_id, token_.terms.server_to_client_key, window_);
    if (!packet) {
        return std::nullopt;
    }
    const PacketType type = packet->type;
    if (type == PacketType::kChallenge && state_ != State::kRequesting && std::exchange(has_asked_to_move_, false)) {
        challenge_ = std::move(packet->body);
        send(PacketType::kResponse, challenge_);
    } else if (state_ != State::kConnected) {
        if (type == PacketType::kDenied) {
            try_next_server(State::kDenied);
        } else if (type == PacketType::kChallenge && state_ == State::kRequesting) {
            challenge_ = std::move(packet->body);
            enter(State::kResponding);
        } else if (type == PacketType::kKeepAlive && state_ == State::kResponding) {
            enter(State::kConnected);
        }
    } else if (type == PacketType::kDisconnect) {
        state_ = State::kDisconnected;
    } else if (type == PacketType::kKeepAlive) {
        last_received_ = now_;
    } else if (type == PacketType::kPayload) {
        last_received_ = now_;
        return std::move(packet->body);
    }
    return std::nullopt;
}

void NetcodeClient::send_payload(ByteView payload) {
    if (state_ == State::kConnected) {
        send(PacketType::kPayload, payload);
    }
}

void NetcodeClient::disconnect() {
    for (int i = 0; state_ == State::kConnected && i < kDisconnectRepeats; ++i) {
        send(PacketType::kDisconnect, {});
    }
    state_ = State::kDisconnected;
}

void NetcodeClient::ask_to_move() {
    has_asked_to_move_ = true;
    send_(server(),
          write_move_request({TokenHistory::id_of(token_.request), sequence_++}, token_.terms.client_to_server_key));
}

void NetcodeClient::enter(State state) {
    state_ = state;
    last_received_ = now_;
    repeat();
}

void NetcodeClient::try_next_server(State failure) {
    if (server_index_ + 1 == token_.terms.servers.size()) {
        state_ = failure;
        return;
    }
    ++server_index_;
    window_ = {};
    enter(State::kRequesting);
}

void NetcodeClient::repeat() {
    if (state_ == State::kRequesting) {
        send_(server(), write_request(token_.request));
        last_sent_ = now_;
    } else if (state_ == State::kResponding) {
        send(PacketType::kResponse, challenge_);
    } else {
        // A server takes nothing from the two fields of a keep-alive.
        send(PacketType::kKeepAlive, std::array<std::uint8_t, 8>{});
    }
}

void NetcodeClient::send(PacketType type, ByteView body) {
    const Key& key = token_.terms.client_to_server_key;
    send_(server(), seal_packet(type, body, sequence_++, token_.request.protocol_id, key));
    last_sent_ = now_;
}

}  // namespace crumple::protocol
