#pragma once

#include "protocol/transport/connect_token.h"

// How a client whose connection has gone gets a new connect token from the server itself. A token is spent once used,
// and netcode knows a client by its address, so the standard offers no way back in.
//
// The answer holds fresh keys that only the credential's owner can read. They come into use through the standard
// handshake, whose challenge proves the new address and whose five rules then apply.

namespace crumple::protocol {

/// What a server gives a client, over its connection, to come back with.
struct ResumeCredential {
    Key key{};
    /// The key and the user data of the token to give, under the server's secret. So the server remembers nothing.
    Bytes sealed;
};

ResumeCredential make_credential(const UserData& user_data, const Key& secret);

/// A request as the server reads it.
struct ResumeRequest {
    Key key{};
    UserData user_data{};
    LongNonce nonce{};
};

struct ResumeAnswer {
    /// Of the session as it runs now.
    std::uint32_t epoch = 0;
    /// Nothing if there is no way back. Its server addresses are not sent: it is for the one that answered.
    std::optional<ConnectToken> token;
};

/// The user data of an answer's token ends with the answer's epoch, on which the client has acted by the time that it
/// connects. So a credential's user data must leave its last four bytes free.
UserData with_epoch(UserData user_data, std::uint32_t epoch);
std::uint32_t epoch_in(const UserData& user_data);

/// Both go by the first byte, which no netcode packet has.
bool is_resume_request(ByteView datagram);
bool is_resume_answer(ByteView datagram);

/// It is longer than any answer. A client uses one nonce until it has taken an answer, and never again: an answer that
/// was taken twice would have it use the same keys twice.
Bytes write_resume_request(const ResumeCredential& credential, const LongNonce& nonce);
/// Empty for anything malformed or forged, or made under another secret.
std::optional<ResumeRequest> open_resume_request(ByteView datagram, const Key& secret);

Bytes write_resume_answer(const ResumeAnswer& answer, const ResumeRequest& request);
/// Empty unless it answers the request with this nonce.
std::optional<ResumeAnswer> open_resume_answer(ByteView datagram, const Key& key, const LongNonce& nonce);

}  // namespace crumple::protocol
