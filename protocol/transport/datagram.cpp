#include "protocol/transport/datagram.h"

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#endif

namespace crumple::protocol {

std::string host_text(const Address& address) {
    const bool ipv4 = address.family == Address::Family::kIpv4;
    std::array<char, INET6_ADDRSTRLEN> text{};
    inet_ntop(ipv4 ? AF_INET : AF_INET6, address.octets.data(), text.data(), text.size());
    return text.data();
}

std::string to_string(const Address& address) {
    const std::string host = host_text(address);
    return (address.family == Address::Family::kIpv4 ? host : "[" + host + "]") + ":" + std::to_string(address.port);
}

}  // namespace crumple::protocol
