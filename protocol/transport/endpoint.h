#pragma once

#include <algorithm>

#include "protocol/transport/datagram.h"

// Between Address and Asio's endpoints. They are templates so that this library needs no Asio.

namespace crumple::protocol {

template <class Endpoint>
Address address_of(const Endpoint& endpoint) {
    Address address{.port = endpoint.port()};
    if (endpoint.address().is_v4()) {
        std::ranges::copy(endpoint.address().to_v4().to_bytes(), address.octets.begin());
    } else {
        address.family = Address::Family::kIpv6;
        address.octets = endpoint.address().to_v6().to_bytes();
    }
    return address;
}

template <class Endpoint>
Endpoint endpoint_of(const Address& address) {
    using Ipv4 = decltype(Endpoint().address().to_v4());
    using Ipv6 = decltype(Endpoint().address().to_v6());
    const auto& octets = address.octets;
    if (address.family == Address::Family::kIpv4) {
        return {Ipv4({octets[0], octets[1], octets[2], octets[3]}), address.port};
    }
    return {Ipv6(octets), address.port};
}

}  // namespace crumple::protocol
