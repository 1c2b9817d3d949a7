#pragma once

#include <atomic>
#include <mutex>

#include "server/http/exchange.h"
#include "server/sessions/host.h"
#include "server/sessions/session_factory.h"

namespace crumple::server {

struct ApiSettings {
    std::string admin_token;
    /// Whether anyone may ask for a guest's token.
    bool open = false;
    std::size_t max_sessions = 64;
};

/// The HTTP routes, without the socket. Any number of threads may call it at once.
class Api {
public:
    /// Runs a job on the host's thread, waits for it and passes on what it throws.
    using WithHost = std::function<void(const std::function<void(Host&)>& job)>;

    Api(ApiSettings settings, protocol::NetcodeServerSettings netcode, SessionFactory factory, WithHost with_host);

    HttpResponse handle(const HttpRequest& request);

    /// Ends every session and closes its log. From then on the server is not ready, and takes no new session.
    /// Returns how each session stood at its end.
    std::vector<SessionStatus> shut_down();

private:
    struct Call {
        std::string session;
        const std::string& body;
        bool is_admin = false;
    };

    HttpResponse route(const HttpRequest& request);
    bool is_admin(const HttpRequest& request) const;
    HostStatus status() const;
    void with_session(const Call& call, const std::function<void(Session&)>& job) const;
    std::optional<SessionStatus> end_session(const std::string& name, const std::string& reason);

    HttpResponse health(const Call& call);
    HttpResponse readiness(const Call& call);
    HttpResponse metrics(const Call& call);
    HttpResponse list_sessions(const Call& call);
    HttpResponse create_session(const Call& call);
    HttpResponse show_session(const Call& call);
    HttpResponse delete_session(const Call& call);
    HttpResponse create_token(const Call& call);
    HttpResponse submit_command(const Call& call);
    HttpResponse set_debug(const Call& call);
    HttpResponse download_log(const Call& call);

    ApiSettings settings_;
    protocol::NetcodeServerSettings netcode_;
    SessionFactory factory_;
    WithHost with_host_;
    /// Held while sessions are created or ended, so that a name or a place found free stays free while a scene bakes.
    std::mutex lifecycle_;
    std::atomic<bool> shutting_down_ = false;
};

}  // namespace crumple::server
