#pragma once

#include <algorithm>

#include "crumple/error.h"
#include "protocol/replication/ticket.h"
#include "protocol/transport/netcode_server.h"

namespace crumple::server {

/// A connect token that a server with these settings admits. Throws InputError for a ticket that does not fit in one.
inline protocol::Bytes issue_token(const protocol::NetcodeServerSettings& server, const protocol::Ticket& ticket,
                                   protocol::UnixSeconds now, protocol::ByteView spare = {}) {
    if (spare.size() > protocol::Ticket::kSpareBytes) {
        throw InputError("a token has room for " + std::to_string(protocol::Ticket::kSpareBytes) + " bytes of data");
    }
    protocol::UserData data = write_ticket(ticket);
    std::ranges::copy(spare, data.end() - protocol::Ticket::kSpareBytes);
    // The client id is new each time, since netcode ignores one that is connected and a player may replace themself.
    return protocol::issue_token({.protocol_id = server.protocol_id,
                                  .client_id = protocol::random_id(),
                                  .created = now + 1 == server.started ? server.started : now,
                                  .lifetime_seconds = server.token_lifetime_seconds,
                                  .servers = server.public_addresses,
                                  .user_data = data},
                                 server.private_key);
}

inline protocol::UnixSeconds unix_now() {
    return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace crumple::server
