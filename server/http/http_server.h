#pragma once

#include <functional>
#include <memory>

#include "protocol/transport/datagram.h"
#include "server/http/exchange.h"

namespace crumple::server {

/// Serves HTTP on threads of its own, so that no request can delay a tick.
class HttpServer {
public:
    static constexpr std::size_t kMaxBodyBytes = 256 << 10;
    static constexpr std::size_t kMaxPathBytes = 512;
    /// The request's line and headers.
    static constexpr std::size_t kMaxHeadBytes = 32 << 10;
    static constexpr std::size_t kMaxConnections = 512;
    /// For the whole request to arrive, and for the client to take any of the answer.
    static constexpr auto kRequestTime = std::chrono::seconds(5);
    static constexpr auto kWriteTime = std::chrono::seconds(5);

    using Handler = std::function<HttpResponse(const HttpRequest&)>;

    /// Binds, or throws InputError. Connections wait until `start`.
    explicit HttpServer(const protocol::Address& address);
    /// Finishes the requests under way.
    ~HttpServer();

    void start(const Handler& handler);
    const protocol::Address& address() const { return address_; }

private:
    struct Implementation;
    std::unique_ptr<Implementation> implementation_;
    protocol::Address address_;
};

}  // namespace crumple::server
