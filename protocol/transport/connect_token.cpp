#include "protocol/transport/connect_token.h"

#include <algorithm>

#include "crumple/error.h"
#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

constexpr std::array<std::uint8_t, 13> kVersion = {'N', 'E', 'T', 'C', 'O', 'D', 'E', ' ', '1', '.', '0', '2', 0};

/// The standard writes IPv6 as eight little-endian groups, so each pair of octets is swapped.
std::size_t octet_at(Address::Family family, std::size_t index) {
    return family == Address::Family::kIpv6 ? index ^ 1U : index;
}

std::size_t octet_count(Address::Family family) { return family == Address::Family::kIpv6 ? 16 : 4; }

void put_terms(Bytes& out, const ConnectionTerms& terms) {
    put(out, static_cast<std::uint32_t>(terms.timeout_seconds));
    put(out, static_cast<std::uint32_t>(terms.servers.size()));
    for (const Address& address : terms.servers) {
        put(out, static_cast<std::uint8_t>(address.family));
        for (std::size_t i = 0; i < octet_count(address.family); ++i) {
            put(out, address.octets[octet_at(address.family, i)]);
        }
        put(out, address.port);
    }
    put(out, terms.client_to_server_key);
    put(out, terms.server_to_client_key);
}

bool get_terms(WireReader& in, ConnectionTerms& terms) {
    terms.timeout_seconds = static_cast<std::int32_t>(in.get<std::uint32_t>());
    const auto count = in.get<std::uint32_t>();
    if (count < 1 || count > kMaxServerAddresses) {
        return false;
    }
    terms.servers.resize(count);
    for (Address& address : terms.servers) {
        address.family = static_cast<Address::Family>(in.get<std::uint8_t>());
        if (address.family != Address::Family::kIpv4 && address.family != Address::Family::kIpv6) {
            return false;
        }
        for (std::size_t i = 0; i < octet_count(address.family); ++i) {
            address.octets[octet_at(address.family, i)] = in.get<std::uint8_t>();
        }
        address.port = in.get<std::uint16_t>();
    }
    in.fill(terms.client_to_server_key);
    in.fill(terms.server_to_client_key);
    return in.ok();
}

Bytes associated_data(const ConnectionRequest& request) {
    Bytes data = versioned_prefix(request.protocol_id);
    put(data, request.expires);
    return data;
}

void get_sealed_part(WireReader& in, ConnectionRequest& request) {
    request.expires = in.get<std::uint64_t>();
    in.fill(request.nonce);
    in.fill(request.sealed_token);
}

bool get_version(WireReader& in) { return std::ranges::equal(in.take(kVersion.size()), kVersion); }

}  // namespace

Bytes versioned_prefix(std::uint64_t protocol_id) {
    Bytes prefix(kVersion.begin(), kVersion.end());
    put(prefix, protocol_id);
    return prefix;
}

Bytes issue_token(const TokenOrder& order, const Key& private_key) {
    if (order.servers.empty() || order.servers.size() > kMaxServerAddresses) {
        throw InputError("a connect token names 1 to 32 server addresses");
    }
    const ConnectionTerms terms{order.timeout_seconds, order.servers, random_key(), random_key()};
    ConnectionRequest request{.protocol_id = order.protocol_id, .expires = order.created + order.lifetime_seconds};
    fill_random(request.nonce);

    Bytes secret;
    put(secret, order.client_id);
    put_terms(secret, terms);
    put(secret, order.user_data);
    secret.resize(request.sealed_token.size() - kMacBytes);

    Bytes token = versioned_prefix(order.protocol_id);
    put(token, order.created);
    put(token, request.expires);
    put(token, request.nonce);
    put(token, seal(secret, associated_data(request), request.nonce, private_key));
    put_terms(token, terms);
    token.resize(kConnectTokenBytes);
    return token;
}

std::optional<ConnectToken> read_token(ByteView bytes) {
    WireReader in(bytes);
    if (bytes.size() != kConnectTokenBytes || !get_version(in)) {
        return std::nullopt;
    }
    ConnectToken token;
    token.request.protocol_id = in.get<std::uint64_t>();
    token.created = in.get<std::uint64_t>();
    get_sealed_part(in, token.request);
    if (!get_terms(in, token.terms) || token.created > token.request.expires) {
        return std::nullopt;
    }
    return token;
}

Bytes write_request(const ConnectionRequest& request) {
    Bytes datagram{0};
    put(datagram, associated_data(request));
    put(datagram, request.nonce);
    put(datagram, request.sealed_token);
    return datagram;
}

std::optional<ConnectionRequest> read_request(ByteView datagram) {
    WireReader in(datagram);
    if (datagram.size() != kConnectionRequestBytes || in.get<std::uint8_t>() != 0 || !get_version(in)) {
        return std::nullopt;
    }
    ConnectionRequest request{.protocol_id = in.get<std::uint64_t>()};
    get_sealed_part(in, request);
    return request;
}

std::optional<PrivateToken> open_token(const ConnectionRequest& request, const Key& private_key) {
    const auto secret = unseal(request.sealed_token, associated_data(request), request.nonce, private_key);
    if (!secret) {
        return std::nullopt;
    }
    WireReader in(*secret);
    PrivateToken token{.client_id = in.get<std::uint64_t>()};
    if (!get_terms(in, token.terms)) {
        return std::nullopt;
    }
    in.fill(token.user_data);
    return token;
}

}  // namespace crumple::protocol
