#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "protocol/transport/datagram.h"
#include "server/http/exchange.h"

namespace crumple::server {

/// Serves HTTP/1.1, one request to a connection. One thread has every socket and workers run the handlers, so no
/// request can delay a tick, and a connection that waits costs only its buffer.
class HttpServer {
public:
    static constexpr std::size_t kMaxPathBytes = 512;
    /// The request's line and headers; and, apart from those, all that frames a chunked body.
    static constexpr std::size_t kMaxHeadBytes = 32 << 10;
    /// One more closes the oldest connection of the network that has the most, other than privileged ones.
    static constexpr std::size_t kMaxConnections = 512;
    static constexpr std::size_t kMaxPrivileged = 384;
    /// For the whole request to arrive, and for the client to take any of the answer.
    static constexpr auto kRequestTime = std::chrono::seconds(5);
    static constexpr auto kWriteTime = std::chrono::seconds(5);

    /// Sees each request before its body. It runs on the sockets' thread, so it must neither block nor throw.
    using Gate = std::function<HttpAdmission(const HttpRequest& head)>;

    /// Binds, or throws InputError. Connections wait until `start`.
    /// A request from one of `trusted_proxies` is taken to be from the last address in its X-Forwarded-For.
    explicit HttpServer(const protocol::Address& address, std::vector<protocol::Address> trusted_proxies = {});
    /// Finishes the requests under way.
    ~HttpServer();

    void start(Gate gate);
    const protocol::Address& address() const { return address_; }

private:
    class Listener;
    class Connection;
    std::unique_ptr<Listener> listener_;
    protocol::Address address_;
};

}  // namespace crumple::server
