#pragma once

#include <optional>
#include <set>

#include "server/sessions/session_manager.h"

namespace crumple::server {

/// The REST API of the sidecar that Agones puts beside a game server, on loopback. One thread at a time may use it.
class AgonesSidecar {
public:
    AgonesSidecar(std::uint16_t port, Journal journal) : port_(port), journal_(std::move(journal)) {}

    /// Where players reach this server. Nothing while the sidecar is not up, or does not know yet.
    std::optional<protocol::Address> public_address();
    /// Call it every second or so, once the server is open. What the sidecar has not taken is sent again next time.
    void report(const ServerStatus& status);
    void shut_down();

private:
    /// The body of an answer with status 200.
    std::optional<std::string> call(const std::string& method, const std::string& path, const std::string& body = "{}");
    void set_counter(const char* key, std::size_t value, std::optional<std::size_t>& sent);

    std::uint16_t port_;
    Journal journal_;
    bool said_ready_ = false;
    bool has_sessions_ = false;
    std::optional<std::size_t> sent_count_;
    std::optional<std::size_t> sent_capacity_;
    protocol::Time counter_sent_;
    /// The paths whose last call failed, so that each fault is reported once.
    std::set<std::string> failing_;
};

}  // namespace crumple::server
