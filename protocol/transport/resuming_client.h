#pragma once

#include <utility>

#include "protocol/transport/netcode_client.h"
#include "protocol/transport/resume.h"

namespace crumple::protocol {

/// A netcode client that outlives its connections. When the server falls silent it asks for a new token, and keeps the
/// old connection going meanwhile: whichever the server answers is the one that it knows.
class ResumingClient {
public:
    /// `peer` is its word for the server, to a player whose datagrams do not go to the token's UDP address.
    ResumingClient(ConnectToken token, SendDatagram send, Time now, std::optional<std::string> peer = {});

    /// From now on it gives up only after `patience` without a payload.
    void allow_resuming(ResumeCredential credential, Duration patience);

    void update(Time now);
    /// The payload, if the datagram held one.
    std::optional<Bytes> receive(const Address& from, ByteView datagram, Time now);
    void send_payload(ByteView payload) { netcode_.send_payload(payload); }
    void disconnect();

    bool is_connected() const { return netcode_.state() == NetcodeClient::State::kConnected; }
    bool is_resuming(Time now) const;
    /// Why it has ended, in words for the player. Empty until then.
    const std::string& failure() const { return failure_; }
    const Address& server() const { return netcode_.server(); }
    /// The session's epoch, if a new connection has begun since the last call.
    std::optional<std::uint32_t> take_restart() { return std::exchange(restart_, std::nullopt); }

private:
    std::string reason_for(NetcodeClient::State state) const;
    bool wants_token(Time now) const;
    void take_answer(ByteView datagram, Time now);

    std::uint64_t protocol_id_;
    SendDatagram send_;
    NetcodeClient netcode_;
    std::optional<std::string> peer_;
    std::string failure_;
    std::optional<ResumeCredential> credential_;
    Duration patience_{};
    LongNonce nonce_{};
    Time last_payload_;
    Time last_request_;
    std::optional<std::uint32_t> restart_;
};

}  // namespace crumple::protocol
