#pragma once

#include <array>
#include <chrono>
#include <compare>
#include <functional>
#include <string>

#include "protocol/bytes.h"

namespace crumple::protocol {

using Duration = std::chrono::microseconds;
/// A reading of a monotonic clock. Nothing in the transport reads a clock itself, so tests can supply their own.
using Time = std::chrono::time_point<std::chrono::steady_clock, Duration>;

/// For the code that owns a socket.
inline Time steady_now() { return std::chrono::time_point_cast<Duration>(std::chrono::steady_clock::now()); }

inline double in_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

inline Duration from_seconds(double seconds) {
    return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

inline constexpr std::size_t kMaxDatagramBytes = 1200;
/// More than any valid datagram, so that a longer one, cut to this, fails its checks.
inline constexpr std::size_t kReceiveBufferBytes = 1500;

/// An IP address and a port.
struct Address {
    /// The values are those of the netcode standard.
    enum class Family : std::uint8_t { kIpv4 = 1, kIpv6 = 2 };

    Family family = Family::kIpv4;
    /// In network order. IPv4 uses the first four.
    std::array<std::uint8_t, 16> octets{};
    std::uint16_t port = 0;
    /// 0 for UDP. A server numbers its WebSockets from 1, so that each is a peer of its own whatever its port.
    std::uint64_t websocket = 0;

    auto operator<=>(const Address&) const = default;

    /// What IP adds to each datagram, with UDP, or with TCP and the frame of a message.
    std::size_t header_bytes() const { return (family == Family::kIpv4 ? 20 : 40) + (websocket == 0 ? 8 : 36); }
};

/// The IP address alone. One that stands for an IPv4 address in IPv6 becomes that.
Address host_of(const Address& address);
/// What one subscriber is taken to hold, for limits: an IPv4 address, or an IPv6 /64. It has no port.
Address network_of(const Address& address);

/// Without the port: "127.0.0.1" or "::1".
std::string host_text(const Address& address);
/// As in a URL: "127.0.0.1:7777" or "[::1]:7777".
std::string to_string(const Address& address);

struct Datagram {
    Address from;
    Address to;
    Bytes bytes;
};

using SendDatagram = std::function<void(const Address& to, ByteView bytes)>;

}  // namespace crumple::protocol
