#pragma once

#include "protocol/transport/connect_token.h"
#include "protocol/transport/netcode_packet.h"

namespace crumple::protocol {

/// The client's side of netcode 1.02, for one connection.
class NetcodeClient {
public:
    /// Those before `kRequesting` are final.
    enum class State {
        kTokenExpired,
        kTimedOut,
        kResponseTimedOut,
        kRequestTimedOut,
        kDenied,
        kDisconnected,
        kRequesting,
        kResponding,
        kConnected,
    };

    NetcodeClient(ConnectToken token, SendDatagram send, Time now);

    /// Sends whatever is due, and notices timeouts.
    void update(Time now);
    /// The payload, if the datagram held one.
    std::optional<Bytes> receive(const Address& from, ByteView datagram, Time now);
    /// At most `kMaxPayloadBytes`. Does nothing unless connected.
    void send_payload(ByteView payload);
    void disconnect();
    /// In case the silence is that of an address that has changed. See move_request.h.
    void ask_to_move();
    /// For an owner that has its own limit on silence.
    void never_time_out() { token_.terms.timeout_seconds = -1; }

    State state() const { return state_; }
    /// Or when the present state began, if that is later.
    Time last_received() const { return last_received_; }
    const Address& server() const { return token_.terms.servers[server_index_]; }

private:
    void enter(State state);
    void try_next_server(State failure);
    void repeat();
    void send(PacketType type, ByteView body);

    ConnectToken token_;
    SendDatagram send_;
    Time started_;
    Time now_;
    Time last_sent_;
    Time last_received_;
    State state_ = State::kRequesting;
    std::size_t server_index_ = 0;
    /// Not reset for the next server, which is sent to under the same key.
    std::uint64_t sequence_ = 0;
    ReplayWindow window_;
    Bytes challenge_;
    bool has_asked_to_move_ = false;
};

}  // namespace crumple::protocol
