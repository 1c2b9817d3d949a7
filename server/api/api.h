#pragma once

#include "server/api/gatekeeper.h"
#include "server/http/exchange.h"
#include "server/http/socket_server.h"
#include "server/sessions/session_manager.h"

namespace crumple::server {

struct ApiSettings {
    std::string admin_token;
    /// Whether anyone may see the lobby, and ask for a guest's token.
    bool open = false;
    /// Requests a second under /v1 from one address, without the admin token.
    double guest_rate = 100;
    /// Where a command may name files.
    std::vector<std::filesystem::path> scene_folders;
    /// For the metrics.
    bool started_after_crash = false;
    /// Holds the browser client, or may come to. Empty for none.
    std::filesystem::path web_folder;
};

/// The HTTP routes, without the socket. One thread admits requests, and any number may run their handlers at once.
class Api {
public:
    static constexpr long kMaxEventStreams = 128;
    static constexpr std::size_t kMaxBodyBytes = 256 << 10;
    static constexpr std::size_t kMaxGuestBodyBytes = 4 << 10;

    struct Call {
        const HttpRequest& request;
        std::string session;
        bool is_admin = false;
    };
    struct Route {
        std::string_view method;
        std::string_view path;
        HttpResponse (Api::*handler)(const Call&);
        /// It waits for no session and no disk, so one that is stuck must not delay it.
        bool is_prompt = false;
    };

    /// The session manager and the sockets must outlive it.
    Api(ApiSettings settings, protocol::NetcodeServerSettings netcode, SessionManager& manager, SocketServer& sockets);

    static std::span<const Route> routes();
    /// See HttpServer::Gate.
    HttpAdmission admit(const HttpRequest& head);

private:
    /// Whether it has the admin token. Throws RequestError if it may not ask for this path.
    bool authorize(const HttpRequest& head, std::string_view path);
    /// Whether it is for guests of an open server, and so for pages of any origin.
    bool is_public(std::string_view path) const;
    /// The path has {name} in place of the session's.
    HttpAdmission route(const HttpRequest& head, const std::string& path, const std::optional<std::string>& session);
    HttpAdmission route_to_page(const HttpRequest& head) const;

    HttpResponse health(const Call& call);
    HttpResponse readiness(const Call& call);
    HttpResponse metrics(const Call& call);
    HttpResponse drain(const Call& call);
    HttpResponse show_lobby(const Call& call);
    HttpResponse demand_upgrade(const Call& call);
    HttpResponse list_sessions(const Call& call);
    HttpResponse create_session(const Call& call);
    HttpResponse show_session(const Call& call);
    HttpResponse delete_session(const Call& call);
    HttpResponse create_token(const Call& call);
    HttpResponse submit_command(const Call& call);
    HttpResponse show_state(const Call& call);
    HttpResponse follow_events(const Call& call);
    HttpResponse set_debug(const Call& call);
    HttpResponse download_log(const Call& call);

    ApiSettings settings_;
    protocol::NetcodeServerSettings netcode_;
    SessionManager& manager_;
    SocketServer& sockets_;
    Gatekeeper gatekeeper_;
    /// Each open event stream holds a copy.
    std::shared_ptr<const int> stream_counter_ = std::make_shared<int>();
};

}  // namespace crumple::server
