#pragma once

#include <memory>
#include <optional>

#include "protocol/transport/datagram.h"

namespace crumple::client {

/// A client's UDP socket, which never blocks. A failure counts as a lost datagram: the connection's timeout reports
/// one that lasts.
class UdpPort {
public:
    UdpPort();
    ~UdpPort();

    /// Opens a socket of the address's family, if the one that it has is of another.
    void send(const protocol::Address& to, protocol::ByteView bytes);
    std::optional<protocol::Datagram> receive();

private:
    struct Socket;
    std::unique_ptr<Socket> socket_;
};

}  // namespace crumple::client
