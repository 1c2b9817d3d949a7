#pragma once

#include "protocol/transport/token_history.h"

// How a client whose address changes gets in, before it has a credential to resume with. Anyone who saw its connection
// request can repeat that, so the server ties a token to one address. This shows that the sender has the token's keys.
//
// The answer is a standard challenge, so nothing else goes to the new address until that is proved.

namespace crumple::protocol {

struct MoveRequest {
    TokenHistory::Id token{};
    /// From the same count as the client's packets.
    std::uint64_t sequence = 0;
};

/// It goes by the first byte, which no netcode packet has.
bool is_move_request(ByteView datagram);

/// Under the token's key from client to server. It is longer than a challenge.
Bytes write_move_request(const MoveRequest& request, const Key& key);
/// Empty if it is malformed. What it says is not yet to be trusted.
std::optional<MoveRequest> read_move_request(ByteView datagram);
/// For a datagram from which `request` was read.
bool is_signed_with(ByteView datagram, const MoveRequest& request, const Key& key);

}  // namespace crumple::protocol
