// In place of client/connection/udp_port.cpp, since a browser has no UDP.

#include "client/connection/udp_port.h"
#include "crumple/error.h"

namespace crumple::client {

struct UdpPort::Socket {};

UdpPort::UdpPort() { throw InputError("a browser has no UDP, so a client needs the option own_transport"); }
UdpPort::~UdpPort() = default;

// NOLINTBEGIN(readability-convert-member-functions-to-static): the header is that of the real one.
void UdpPort::send(const protocol::Address& /*to*/, protocol::ByteView /*bytes*/) {}
std::optional<protocol::Datagram> UdpPort::receive() { return std::nullopt; }
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace crumple::client
