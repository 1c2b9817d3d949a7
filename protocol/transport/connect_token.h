#pragma once

#include <optional>
#include <vector>

#include "protocol/transport/crypto.h"
#include "protocol/transport/datagram.h"

// The tokens of the netcode 1.02 standard.

namespace crumple::protocol {

inline constexpr std::size_t kConnectTokenBytes = 2048;
inline constexpr std::size_t kConnectionRequestBytes = 1078;
inline constexpr std::size_t kMaxServerAddresses = 32;

using UserData = std::array<std::uint8_t, 256>;
using UnixSeconds = std::uint64_t;

/// What both ends of a connection learn from a token.
struct ConnectionTerms {
    /// Zero or less means never.
    std::int32_t timeout_seconds = 15;
    std::vector<Address> servers;
    Key client_to_server_key{};
    Key server_to_client_key{};

    bool timed_out(Duration silence) const {
        return timeout_seconds > 0 && silence > std::chrono::seconds(timeout_seconds);
    }
};

/// The part of a token that only its issuer and the server can read.
struct PrivateToken {
    std::uint64_t client_id = 0;
    ConnectionTerms terms;
    UserData user_data{};
};

/// The first packet of a connection, which a client copies out of its token.
struct ConnectionRequest {
    std::uint64_t protocol_id = 0;
    UnixSeconds expires = 0;
    LongNonce nonce{};
    std::array<std::uint8_t, 1024> sealed_token{};
};

/// A token as a client sees it.
struct ConnectToken {
    UnixSeconds created = 0;
    ConnectionRequest request;
    ConnectionTerms terms;
};

/// What an issuer decides.
struct TokenOrder {
    std::uint64_t protocol_id = 0;
    std::uint64_t client_id = 0;
    UnixSeconds created = 0;
    std::uint32_t lifetime_seconds = 30;
    std::int32_t timeout_seconds = 15;
    std::vector<Address> servers;
    UserData user_data{};
};

/// The version text and the protocol id, with which all associated data begins.
Bytes versioned_prefix(std::uint64_t protocol_id);

/// A token of `kConnectTokenBytes`, with fresh keys.
Bytes issue_token(const TokenOrder& order, const Key& private_key);
std::optional<ConnectToken> read_token(ByteView bytes);

Bytes write_request(const ConnectionRequest& request);
/// Empty if the size or the version is wrong.
std::optional<ConnectionRequest> read_request(ByteView datagram);
/// Empty if the token was made with another key, was altered or is malformed.
std::optional<PrivateToken> open_token(const ConnectionRequest& request, const Key& private_key);

}  // namespace crumple::protocol
