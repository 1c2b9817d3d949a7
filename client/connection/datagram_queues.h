#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "crumple/client_types.h"
#include "protocol/transport/datagram.h"

namespace crumple::client {

/// Takes the place of a socket, for a game that carries the datagrams itself. Each direction is bounded.
class DatagramQueues {
public:
    static constexpr std::size_t kMaxQueued = 1024;

    /// The client's side.
    void send(protocol::Datagram datagram);
    std::optional<protocol::Datagram> receive();

    /// The game's side, as in Client.
    bool deliver(protocol::ByteView bytes);
    std::span<const OutgoingDatagram> take(std::size_t limit);
    std::size_t waiting() const { return outgoing_.size(); }

private:
    /// The address that was last sent to, which is the only one that a client listens to.
    protocol::Address server_;
    std::deque<protocol::Bytes> incoming_;
    std::deque<protocol::Datagram> outgoing_;
    std::vector<OutgoingDatagram> taken_;
};

}  // namespace crumple::client
