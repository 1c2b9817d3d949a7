#pragma once

#include <mutex>

#include "server/http/http_server.h"
#include "server/runtime/udp_loop.h"

namespace crumple::server {

/// Answers HTTP on loopback, one request at a time. Declare it after whatever its handler uses.
class MockServer {
public:
    explicit MockServer(std::function<HttpResponse(const HttpRequest&)> handler) : handler_(std::move(handler)) {
        const auto answer = [this](const HttpRequest& request) { return locked([&] { return handler_(request); }); };
        http_.start(
            [answer](const HttpRequest&) { return HttpAdmission{.handler = answer, .max_body_bytes = 64 << 20}; });
    }

    std::uint16_t port() const { return http_.address().port; }
    std::string url() const { return "http://" + to_string(http_.address()); }

    /// Runs `action` between requests.
    template <class Action>
    std::invoke_result_t<Action> locked(const Action& action) {
        const std::lock_guard lock(mutex_);
        return action();
    }

private:
    std::mutex mutex_;
    std::function<HttpResponse(const HttpRequest&)> handler_;
    HttpServer http_{resolve_address("127.0.0.1:0")};
};

}  // namespace crumple::server
