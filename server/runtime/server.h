#pragma once

#include "server/http/api.h"
#include "server/http/http_server.h"
#include "server/runtime/udp_loop.h"

namespace crumple::server {

struct ServerSettings {
    protocol::Address udp;
    protocol::Address http;
    /// What tokens name. If there is none, the UDP socket's own address.
    std::vector<protocol::Address> public_addresses;
    /// Shared with outside issuers of tokens. If there is none, each start makes its own.
    std::optional<protocol::Key> key;
    /// See NetcodeServerSettings.
    protocol::Key resume_secret = protocol::random_key();
    std::uint64_t protocol_id = protocol::kDefaultProtocolId;
    std::uint32_t token_lifetime_seconds = 30;
    ApiSettings api;
    SessionFactory sessions;
    Journal journal = [](Severity, const std::string&) {};
};

/// A running server: a Host on its UDP loop, and the HTTP routes.
class Server {
public:
    /// Binds both addresses, or throws InputError. HTTP requests wait until `open`.
    explicit Server(ServerSettings settings);
    ~Server();

    /// Throws InputError. The name must be valid and free, and the server not yet open.
    SessionStatus start_session(const std::string& name, const content::LoadedScene& scene,
                                const std::filesystem::path& log = {});
    void open();
    /// Ends every session and closes its log. Returns how each stood at its end.
    std::vector<SessionStatus> shut_down();

    protocol::Address udp_address() const { return loop_.address(); }
    const protocol::Address& http_address() const { return http_.address(); }
    const std::vector<protocol::Address>& public_addresses() const { return netcode_.public_addresses; }
    protocol::Bytes issue_token(const protocol::Ticket& ticket) const;

private:
    ServerSettings settings_;
    UdpLoop loop_;
    protocol::NetcodeServerSettings netcode_;
    Api api_;
    /// Last, so that its requests are over before what they use is gone.
    HttpServer http_;
};

}  // namespace crumple::server
