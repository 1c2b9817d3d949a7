#pragma once

#include <optional>
#include <set>

#include "content/text/value.h"
#include "server/sessions/session_manager.h"

namespace crumple::server {

/// The REST API of the sidecar that Agones puts beside a game server, on loopback. One thread at a time may use it.
///
/// Allocations change the GameServer behind the server's back, and the sidecar has no compare-and-set. So the counter
/// "sessions" is only ever changed by differences, and the server is Ready again only once no allocation can pick it.
class AgonesSidecar {
public:
    /// An allocation whose session is not made within this time loses its place.
    static constexpr protocol::Duration kReservationTime = std::chrono::seconds(60);

    AgonesSidecar(std::uint16_t port, Journal journal) : port_(port), journal_(std::move(journal)) {}

    /// Where players reach this server. Nothing while the sidecar is not up, or does not know yet.
    std::optional<protocol::Address> public_address();
    /// Call it every second or so, once the server is open. What the sidecar has not taken is sent again next time.
    void report(const ServerStatus& status, protocol::Time now);
    void shut_down();

private:
    /// The way from Allocated back to Ready, without which Agones would never scale the server down or update it.
    enum class Release : std::uint8_t { kNone, kClosing, kRequested };

    /// The JSON of an answer with status 200.
    std::optional<content::Value> call(const std::string& method, const std::string& path,
                                       const std::string& body = "{}");
    /// Notes the allocations and the sessions that have come or gone since the last report.
    void observe(const std::string& allocation, const ServerStatus& status, protocol::Time now);
    /// Returns the places that sessions and reservations hold, if the sidecar has taken every change.
    std::optional<std::int64_t> update_counter(const ServerStatus& status, protocol::Time now);

    std::uint16_t port_;
    Journal journal_;
    bool has_said_ready_ = false;
    Release release_ = Release::kNone;
    std::set<std::string> sessions_;
    /// Sessions that have ended, and are still in the counter.
    std::int64_t ended_ = 0;
    bool was_undercounted_ = false;
    /// Agones's stamp of the last allocation, and when its place lapses.
    std::string allocation_;
    protocol::Time reserved_until_;
    /// No session has started since that allocation.
    bool is_awaiting_session_ = false;
    /// The calls that failed last time, so that each fault is reported once.
    std::set<std::string> failing_;
};

}  // namespace crumple::server
