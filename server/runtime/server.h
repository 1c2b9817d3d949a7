#pragma once

#include "server/api/api.h"
#include "server/http/http_server.h"
#include "server/platform/periodic_task.h"
#include "server/runtime/udp_loop.h"

namespace crumple::server {

struct ServerSettings {
    protocol::Address udp;
    /// If there is none, it serves no HTTP.
    std::optional<protocol::Address> http;
    /// What tokens name. If there is none, the UDP socket's own address.
    std::vector<protocol::Address> public_addresses;
    /// Shared with outside issuers of tokens. If there is none, each start makes its own.
    std::optional<protocol::Key> key;
    /// See NetcodeServerSettings.
    protocol::Key resume_secret = protocol::random_key();
    std::uint64_t protocol_id = protocol::kDefaultProtocolId;
    std::uint32_t token_lifetime_seconds = 30;
    ApiSettings api;
    Capacity capacity;
    SessionFactory sessions;
    Journal journal = [](Severity, const JournalLine&) {};
    SocketLimits sockets;
    /// See HttpServer.
    std::vector<protocol::Address> trusted_proxies;
};

/// A running server: a Host on its UDP loop, the HTTP routes and the WebSockets.
class Server {
public:
    /// Binds both addresses, or throws InputError, and begins to resume the sessions that are stored.
    /// With a default scene it has a session "default": the stored one, if that began with this scene, or a new one.
    /// HTTP requests wait until `open`.
    explicit Server(ServerSettings settings, const std::shared_ptr<const DefaultScene>& default_scene = nullptr);
    ~Server();

    /// Throws InputError. The name must be valid and free, and the server not yet open.
    SessionStatus start_session(const std::string& name, const content::LoadedScene& scene,
                                const std::filesystem::path& log = {});
    void open();
    /// See SessionManager::shut_down.
    std::vector<SessionStatus> shut_down();
    /// Whether rules that never return still hold a thread. Destroying the server would then wait for ever.
    bool has_stuck_threads() const { return manager_.status().stuck_threads > 0; }

    SessionManager& manager() { return manager_; }
    protocol::Address udp_address() const { return loop_.address(); }
    const protocol::Address& http_address() const { return http_.value().address(); }
    const std::vector<protocol::Address>& public_addresses() const { return netcode_.public_addresses; }
    protocol::Bytes issue_token(const protocol::Ticket& ticket, protocol::ByteView spare = {}) const;

private:
    ServerSettings settings_;
    SocketServer sockets_;
    UdpLoop loop_;
    protocol::NetcodeServerSettings netcode_;
    SessionManager manager_;
    Api api_;
    /// These are last, so that their threads are done before what they use is gone.
    std::optional<HttpServer> http_;
    std::optional<PeriodicTask> housekeeping_;
    std::optional<PeriodicTask> disk_watch_;
};

}  // namespace crumple::server
