#pragma once

#include <memory>
#include <string_view>

#include "server/http/exchange.h"

namespace crumple::server {

struct SocketLimits {
    /// More than there are connections, so that those who are still on their way have room. One more closes the oldest
    /// socket that has never had a client, of the network that has the most of those.
    std::size_t sockets = 1280;
    std::size_t sockets_per_network = 128;
    /// From one socket, with pings and pongs, in bursts of `burst`'s worth. The fastest download needs about half.
    double messages_per_second = 1000;
    protocol::Duration burst = std::chrono::seconds(5);
    /// For a socket to come to have a client, and from then on between that client's messages.
    protocol::Duration handshake_time = std::chrono::seconds(10);
    protocol::Duration silence = std::chrono::seconds(15);
};

/// Why the server has refused or closed a socket.
enum class SocketRefusal : std::uint8_t { kServerFull, kAddressFull, kNoHandshake, kSilent, kText, kTooLong, kTooFast };
/// In the order of `SocketRefusal`.
inline constexpr auto kSocketRefusalNames = std::to_array<std::string_view>(
    {"server_full", "address_full", "no_handshake", "silent", "text", "too_long", "too_fast"});

struct SocketCounts {
    std::size_t open = 0;
    std::uint64_t opened = 0;
    /// Datagrams that were waiting for a slow connection, or had none.
    std::uint64_t dropped_outgoing = 0;
    /// Those that the host had no time for.
    std::uint64_t dropped_incoming = 0;
    std::array<std::uint64_t, kSocketRefusalNames.size()> refusals{};
};

/// Carries datagrams over WebSockets, one to a binary message. It has a thread of its own, so that neither it nor plain
/// HTTP can hold up the other. Any thread may call it.
///
/// TCP would deliver every datagram, however late. So the kernel is given the next only once it has sent the last, and
/// those that wait too long for that are dropped. To the link above, a slow connection is a lossy one.
class SocketServer {
public:
    static constexpr auto kMaxQueueAge = std::chrono::milliseconds(100);
    /// A link's longest burst fits.
    static constexpr std::size_t kMaxQueued = 160;

    /// Returns whether the sender has a connection.
    using Receive = std::function<bool(const protocol::Address& from, protocol::ByteView datagram)>;

    /// It takes fewer sockets than `limits` allows if they would use over a quarter of the process's descriptors.
    explicit SocketServer(const SocketLimits& limits);
    ~SocketServer();

    /// Once datagrams have arrived it calls `on_arrival`, and not again until `receive` has returned false.
    void start(std::function<void()> on_arrival);
    /// Sends what is queued and closes every socket. It waits half a second at most for their peers.
    void stop();

    /// For a request to open a WebSocket.
    HttpAdmission admit(const HttpRequest& head);
    /// Hands over up to `most` datagrams. Returns whether there are more.
    bool receive(std::size_t most, const Receive& take);
    /// It never waits. One for a socket that has closed is dropped.
    void send(const protocol::Address& to, protocol::ByteView datagram);

    SocketCounts counts() const;
    std::size_t max_sockets() const;

private:
    class Hub;
    class Socket;
    std::unique_ptr<Hub> hub_;
};

}  // namespace crumple::server
