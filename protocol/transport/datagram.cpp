#include "protocol/transport/datagram.h"

#include <algorithm>

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#endif

namespace crumple::protocol {

Address host_of(const Address& address) {
    // A socket of both families shows an IPv4 peer as ::ffff:a.b.c.d.
    constexpr std::array<std::uint8_t, 12> kMapped = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
    const auto& octets = address.octets;
    if (address.family == Address::Family::kIpv6 && std::equal(kMapped.begin(), kMapped.end(), octets.begin())) {
        return {.octets = {octets[12], octets[13], octets[14], octets[15]}};
    }
    return {.family = address.family, .octets = octets};
}

Address network_of(const Address& address) {
    Address network = host_of(address);
    std::fill(network.octets.begin() + 8, network.octets.end(), 0);
    return network;
}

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
