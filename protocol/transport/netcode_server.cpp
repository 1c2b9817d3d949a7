#include "protocol/transport/netcode_server.h"

#include <algorithm>
#include <utility>

#include "protocol/transport/move_request.h"
#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

/// Longer than the gaps in an idle stream, so that the two are not both sent.
constexpr Duration kKeepAliveInterval = kRepeatInterval * 3 / 2;

/// A challenge is sealed with this, so that it proves no address but the one that it went to.
Bytes bytes_of(const Address& address) {
    Bytes bytes;
    put(bytes, address.octets);
    put(bytes, address.port);
    put(bytes, address.websocket);
    return bytes;
}

Bytes challenge_text(const PrivateToken& token) {
    Bytes text;
    put(text, token.client_id);
    put(text, token.user_data);
    text.resize(kChallengeTokenBytes - kMacBytes);
    return text;
}

}  // namespace

NetcodeServer::NetcodeServer(NetcodeServerSettings settings, SendDatagram send, Listener& listener)
    : settings_(std::move(settings)),
      send_(std::move(send)),
      listener_(listener),
      unix_now_(settings_.started),
      latest_unix_now_(settings_.started),
      history_(settings_.token_history_capacity) {}

void NetcodeServer::update(Time now, UnixSeconds unix_now) {
    now_ = now;
    // `started` may be a second ahead of the clock.
    if (unix_now > unix_now_ || unix_now + 1 < unix_now_) {
        follow_clock(unix_now);
    }
    std::vector<Address> silent;
    for (auto& [address, client] : clients_) {
        if (client.token.terms.timed_out(now - client.last_received)) {
            silent.push_back(address);
        } else if (now - client.last_sent >= kKeepAliveInterval) {
            send_keep_alive(address, client);
        }
    }
    for (const Address& address : silent) {
        clients_.erase(address);
        listener_.on_timeout(address);
    }
}

void NetcodeServer::follow_clock(UnixSeconds unix_now) {
    if (unix_now < unix_now_) {
        was_clock_set_back_ = true;
        settings_.started = std::min(settings_.started, unix_now);
        history_.lower_floor(unix_now);
    }
    unix_now_ = unix_now;
    latest_unix_now_ = std::max(latest_unix_now_, unix_now);
    std::erase_if(applicants_, [&](const auto& entry) {
        const Applicant& applicant = entry.second;
        return applicant.expires <= unix_now || applicant.token.terms.timed_out(now_ - applicant.challenged);
    });
}

/// A client answers within a round trip, so the older half are the least likely to.
void NetcodeServer::make_room_for_applicant() {
    if (applicants_.size() < kMaxApplicants) {
        return;
    }
    std::vector<std::pair<Time, Address>> by_age;
    by_age.reserve(applicants_.size());
    for (const auto& [address, applicant] : applicants_) {
        by_age.emplace_back(applicant.challenged, address);
    }
    std::ranges::sort(by_age);
    for (std::size_t i = 0; i < by_age.size() / 2; ++i) {
        applicants_.erase(by_age[i].second);
    }
}

void NetcodeServer::receive(const Address& from, ByteView datagram) {
    std::optional<Refusal> refusal;
    if (datagram.empty() || datagram.front() == 0) {
        refusal = handle_request(from, datagram);
    } else if (is_resume_request(datagram)) {
        refusal = handle_resume(from, datagram);
    } else if (is_move_request(datagram)) {
        refusal = handle_move(from, datagram);
    } else if (const auto client = clients_.find(from); client != clients_.end()) {
        refusal = handle_connected(from, client->second, datagram);
    } else {
        refusal = handle_response(from, datagram);
    }
    if (refusal) {
        ++refusals_[static_cast<std::size_t>(*refusal)];
    }
}

void NetcodeServer::send_payload(const Address& client, ByteView payload) {
    const auto found = clients_.find(client);
    if (found == clients_.end()) {
        return;
    }
    if (!found->second.confirmed) {
        send_keep_alive(client, found->second);
    }
    send_connected(client, found->second, PacketType::kPayload, payload);
}

void NetcodeServer::disconnect(const Address& client) {
    if (auto node = clients_.extract(client)) {
        for (int i = 0; i < kDisconnectRepeats; ++i) {
            send_connected(node.key(), node.mapped(), PacketType::kDisconnect, {});
        }
    }
}

std::optional<Refusal> NetcodeServer::handle_request(const Address& from, ByteView datagram) {
    const auto request = read_request(datagram);
    if (!request) {
        return Refusal::kMalformed;
    }
    if (request->protocol_id != settings_.protocol_id) {
        return Refusal::kWrongProtocol;
    }
    if (request->expires <= unix_now_) {
        return Refusal::kTokenExpired;
    }
    if (request->expires < settings_.started + settings_.token_lifetime_seconds) {
        return Refusal::kTokenPredatesStart;
    }
    // An issuer whose clock is a little ahead only delays its client, which keeps asking.
    if (request->expires > latest_unix_now_ + settings_.token_lifetime_seconds) {
        return Refusal::kTokenOutlastsLifetime;
    }
    const auto token = open_token(*request, settings_.private_key);
    if (!token) {
        return Refusal::kTokenInvalid;
    }
    if (const auto refusal = check_token(from, *request, *token)) {
        return refusal;
    }
    if (!make_room_for_client(from)) {
        send_handshake(from, *token, PacketType::kDenied, {});
        return Refusal::kServerFull;
    }
    make_room_for_applicant();
    const TokenHistory::Id token_id = TokenHistory::id_of(*request);
    Applicant& applicant = applicants_[from];
    applicant = {*token, token_id, now_, request->expires, applicant.token_id == token_id ? applicant.next_move : 0};
    send_challenge(from, *token);
    return std::nullopt;
}

std::optional<Refusal> NetcodeServer::check_token(const Address& from, const ConnectionRequest& request,
                                                  const PrivateToken& token) {
    if (std::ranges::find_first_of(token.terms.servers, settings_.public_addresses) == token.terms.servers.end()) {
        return Refusal::kWrongServer;
    }
    if (clients_.contains(from)) {
        return Refusal::kAddressInUse;
    }
    if (is_connected(token.client_id)) {
        return Refusal::kClientIdInUse;
    }
    switch (history_.present(TokenHistory::id_of(request), from)) {
        case TokenHistory::Verdict::kOtherAddress:
            return Refusal::kTokenFromOtherAddress;
        case TokenHistory::Verdict::kSpent:
            return Refusal::kTokenSpent;
        case TokenHistory::Verdict::kFull:
            return Refusal::kHistoryFull;
        case TokenHistory::Verdict::kAdmitted:
            break;
    }
    return std::nullopt;
}

std::optional<Refusal> NetcodeServer::handle_resume(const Address& from, ByteView datagram) {
    // The connection from this address still stands, and its client will soon hear from it.
    if (clients_.contains(from)) {
        return Refusal::kAddressInUse;
    }
    const auto request = open_resume_request(datagram, settings_.resume_secret);
    if (!request) {
        return Refusal::kResumeInvalid;
    }
    if (!resumes_.allows(from, now_, request->user_data)) {
        return Refusal::kResumeTooOften;
    }
    const auto epoch = listener_.epoch_to_resume(request->user_data);
    ResumeAnswer answer{epoch.value_or(0)};
    if (epoch) {
        answer.token = read_token(issue_token({.protocol_id = settings_.protocol_id,
                                               .client_id = random_id(),
                                               .created = unix_now_,
                                               .lifetime_seconds = settings_.token_lifetime_seconds,
                                               .servers = settings_.public_addresses,
                                               .user_data = with_epoch(request->user_data, *epoch)},
                                              settings_.private_key));
    }
    send_(from, write_resume_answer(answer, *request));
    return epoch ? std::nullopt : std::optional(Refusal::kResumeTooLate);
}

std::optional<Refusal> NetcodeServer::handle_move(const Address& from, ByteView datagram) {
    const auto request = read_move_request(datagram);
    if (!request) {
        return Refusal::kMalformed;
    }
    if (clients_.contains(from)) {
        return Refusal::kAddressInUse;
    }
    const std::optional<Address> old = history_.address_of(request->token);
    const auto holder_in = [&](auto& holders) {
        const auto found = old ? holders.find(*old) : holders.end();
        return found != holders.end() && found->second.token_id == request->token ? &found->second : nullptr;
    };
    const auto is_from = [&](auto& holder) {
        const bool is_genuine = request->sequence >= holder.next_move &&
                                is_signed_with(datagram, *request, holder.token.terms.client_to_server_key);
        holder.next_move = is_genuine ? request->sequence + 1 : holder.next_move;
        return is_genuine;
    };
    // A token has one applicant at most, so it cannot connect twice or crowd out others.
    Applicant moved;
    if (Client* client = holder_in(clients_)) {
        if (!is_from(*client)) {
            return Refusal::kBadPacket;
        }
        const std::optional<Address> earlier = std::exchange(client->moving_to, from);
        if (earlier && applicants_.contains(*earlier) && applicants_.at(*earlier).token_id == request->token) {
            applicants_.erase(*earlier);
        }
        moved = {client->token, request->token, now_, unix_now_ + settings_.token_lifetime_seconds, 0, true};
    } else if (Applicant* applicant = holder_in(applicants_); applicant && !applicant->is_connected_elsewhere) {
        if (!is_from(*applicant)) {
            return Refusal::kBadPacket;
        }
        moved = std::move(applicants_.extract(*old).mapped());
        history_.move(request->token, from);
    } else {
        return Refusal::kUnknownSender;
    }
    make_room_for_applicant();
    send_challenge(from, (applicants_[from] = std::move(moved)).token);
    return std::nullopt;
}

std::optional<Refusal> NetcodeServer::finish_move(const Address& to, const TokenHistory::Id& token) {
    const std::optional<Address> old = history_.address_of(token);
    if (!old || !clients_.contains(*old) || clients_.at(*old).token_id != token) {
        return Refusal::kTokenSpent;
    }
    history_.move(token, to);
    Client& client = clients_[to] = std::move(clients_.extract(*old).mapped());
    client.last_received = now_;
    send_keep_alive(to, client);
    listener_.on_move(*old, to);
    return std::nullopt;
}

std::optional<Refusal> NetcodeServer::handle_response(const Address& from, ByteView datagram) {
    const auto applicant = applicants_.find(from);
    if (applicant == applicants_.end()) {
        return Refusal::kUnknownSender;
    }
    const PrivateToken token = applicant->second.token;
    ReplayWindow window;
    const auto packet = open_packet(datagram, settings_.protocol_id, token.terms.client_to_server_key, window);
    if (!packet || packet->type != PacketType::kResponse || !answers_challenge(from, packet->body, token)) {
        return Refusal::kBadPacket;
    }
    const TokenHistory::Id token_id = applicant->second.token_id;
    if (applicant->second.is_connected_elsewhere) {
        applicants_.erase(applicant);
        return finish_move(from, token_id);
    }
    if (is_connected(token.client_id)) {
        return Refusal::kClientIdInUse;
    }
    if (!make_room_for_client(from)) {
        send_handshake(from, token, PacketType::kDenied, {});
        return Refusal::kServerFull;
    }
    history_.spend(token_id);
    const std::uint64_t next_move = applicant->second.next_move;
    applicants_.erase(applicant);
    // Once the clock has been set back, nothing shows whether an earlier server spent this token. A random start costs
    // 7 bytes a packet, and meets none of that connection's nonces.
    const std::uint64_t sequence = was_clock_set_back_ ? random_id() >> 2U : 0;
    const Client client{.token = token,
                        .token_id = token_id,
                        .index = free_index(),
                        .last_received = now_,
                        .sequence = sequence,
                        .next_move = next_move};
    send_keep_alive(from, clients_[from] = client);
    listener_.on_connect(from, token.client_id, token.user_data);
    return std::nullopt;
}

std::optional<Refusal> NetcodeServer::handle_connected(const Address& from, Client& client, ByteView datagram) {
    const Key& key = client.token.terms.client_to_server_key;
    const auto packet = open_packet(datagram, settings_.protocol_id, key, client.window);
    if (!packet) {
        return Refusal::kBadPacket;
    }
    if (packet->type == PacketType::kDisconnect) {
        clients_.erase(from);
        listener_.on_disconnect(from);
    } else if (packet->type == PacketType::kKeepAlive || packet->type == PacketType::kPayload) {
        client.last_received = now_;
        client.confirmed = true;
        if (packet->type == PacketType::kPayload) {
            listener_.on_payload(from, packet->body);
        }
    }
    return std::nullopt;
}

bool NetcodeServer::answers_challenge(const Address& from, ByteView response, const PrivateToken& token) const {
    WireReader in(response);
    const auto sequence = in.get<std::uint64_t>();
    return unseal(in.rest(), bytes_of(from), sequence, challenge_key_) == challenge_text(token);
}

bool NetcodeServer::is_connected(std::uint64_t client_id) const {
    return std::ranges::any_of(clients_, [&](const auto& entry) { return entry.second.token.client_id == client_id; });
}

bool NetcodeServer::make_room_for_client(const Address& newcomer) {
    if (clients_.size() < settings_.max_clients) {
        return true;
    }
    std::map<Address, std::size_t> held;
    const Address* crowding = nullptr;
    std::size_t most = 0;
    for (const auto& [address, client] : clients_) {
        if (const std::size_t count = ++held[network_of(address)]; count > most) {
            most = count;
            crowding = &address;
        }
    }
    if (crowding == nullptr || most <= settings_.max_clients / 8 || most <= held[network_of(newcomer)] + 1) {
        return false;
    }
    const Address dropped = *crowding;
    clients_.erase(dropped);
    listener_.on_timeout(dropped);
    return true;
}

std::uint32_t NetcodeServer::free_index() const {
    std::vector<bool> taken(settings_.max_clients);
    for (const auto& entry : clients_) {
        taken[entry.second.index] = true;
    }
    return static_cast<std::uint32_t>(std::find(taken.begin(), taken.end(), false) - taken.begin());
}

void NetcodeServer::send_challenge(const Address& to, const PrivateToken& token) {
    Bytes body;
    put(body, challenge_sequence_);
    put(body, seal(challenge_text(token), bytes_of(to), challenge_sequence_, challenge_key_));
    ++challenge_sequence_;
    send_handshake(to, token, PacketType::kChallenge, body);
}

void NetcodeServer::send_handshake(const Address& to, const PrivateToken& token, PacketType type, ByteView body) {
    send_(to, seal_packet(type, body, handshake_sequence_++, settings_.protocol_id, token.terms.server_to_client_key));
}

void NetcodeServer::send_keep_alive(const Address& to, Client& client) {
    Bytes body;
    put(body, client.index);
    put(body, settings_.max_clients);
    send_connected(to, client, PacketType::kKeepAlive, body);
}

void NetcodeServer::send_connected(const Address& to, Client& client, PacketType type, ByteView body) {
    const Key& key = client.token.terms.server_to_client_key;
    send_(to, seal_packet(type, body, client.sequence++, settings_.protocol_id, key));
    client.last_sent = now_;
}

}  // namespace crumple::protocol
