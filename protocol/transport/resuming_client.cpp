#include "protocol/transport/resuming_client.h"

namespace crumple::protocol {
namespace {

using namespace std::chrono_literals;

/// A server sends something every 150 ms.
constexpr Duration kSilenceBeforeResuming = 1s;
/// A new token would undo a handshake that is only slow, so that gets longer.
constexpr Duration kSilenceInHandshake = 3s;
constexpr Duration kResumeInterval = 200ms;

}  // namespace

ResumingClient::ResumingClient(ConnectToken token, SendDatagram send, Time now, std::optional<std::string> peer)
    : protocol_id_(token.request.protocol_id),
      send_(std::move(send)),
      netcode_(std::move(token), send_, now),
      peer_(std::move(peer)) {}

void ResumingClient::allow_resuming(ResumeCredential credential, Duration patience) {
    credential_ = std::move(credential);
    patience_ = patience;
    fill_random(nonce_);
    netcode_.never_time_out();
}

void ResumingClient::update(Time now) {
    if (!failure_.empty()) {
        return;
    }
    netcode_.update(now);
    const NetcodeClient::State state = netcode_.state();
    const bool can_ask_again = credential_ && state == NetcodeClient::State::kTokenExpired;
    if (state < NetcodeClient::State::kRequesting && !can_ask_again) {
        failure_ = reason_for(state);
    } else if (credential_ && now - last_payload_ > patience_ && wants_token(now)) {
        failure_ = reason_for(NetcodeClient::State::kTimedOut);
    } else if (wants_token(now) && now - last_request_ >= kResumeInterval) {
        send_(server(), write_resume_request(*credential_, nonce_));
        last_request_ = now;
    } else if (!credential_ && now - netcode_.last_received() >= kSilenceBeforeResuming &&
               now - last_request_ >= kResumeInterval) {
        netcode_.ask_to_move();
        last_request_ = now;
    }
}

std::optional<Bytes> ResumingClient::receive(const Address& from, ByteView datagram, Time now) {
    if (is_resume_answer(datagram)) {
        if (from == server() && wants_token(now)) {
            take_answer(datagram, now);
        }
        return std::nullopt;
    }
    auto payload = netcode_.receive(from, datagram, now);
    if (payload) {
        last_payload_ = now;
    }
    return payload;
}

void ResumingClient::disconnect() {
    credential_.reset();
    netcode_.disconnect();
}

bool ResumingClient::is_resuming(Time now) const {
    return credential_ && failure_.empty() && (!is_connected() || wants_token(now));
}

std::string ResumingClient::reason_for(NetcodeClient::State state) const {
    switch (state) {
        case NetcodeClient::State::kDenied:
            return "the server is full";
        case NetcodeClient::State::kTimedOut:
            return "the server stopped answering";
        case NetcodeClient::State::kDisconnected:
            return "the server closed the connection";
        default:
            return "no answer from " + peer_.value_or("UDP " + to_string(server())) +
                   ": it cannot be reached, or it refused the token";
    }
}

bool ResumingClient::wants_token(Time now) const {
    return credential_ &&
           now - netcode_.last_received() >= (is_connected() ? kSilenceBeforeResuming : kSilenceInHandshake);
}

void ResumingClient::take_answer(ByteView datagram, Time now) {
    auto answer = open_resume_answer(datagram, credential_->key, nonce_);
    if (!answer) {
        return;
    }
    fill_random(nonce_);
    if (!answer->token) {
        failure_ = "the connection was lost, and the server no longer has a place for this client";
        return;
    }
    ConnectToken& token = *answer->token;
    token.request.protocol_id = protocol_id_;
    token.terms.servers = {server()};
    netcode_ = NetcodeClient(std::move(token), send_, now);
    netcode_.never_time_out();
    restart_ = answer->epoch;
}

}  // namespace crumple::protocol
