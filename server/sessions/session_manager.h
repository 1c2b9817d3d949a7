#pragma once

#include <atomic>
#include <mutex>

#include "server/sessions/host.h"
#include "server/sessions/session_factory.h"

namespace crumple::server {

/// A request that is sound but cannot be met, with the HTTP status that says why.
class RequestError : public std::runtime_error {
public:
    RequestError(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
    int status() const { return status_; }

private:
    int status_;
};

/// How many sessions a server takes, and for how long.
struct Capacity {
    std::size_t max_sessions = 64;
    /// No session starts while the ticks of the others need this many cores.
    double max_load = 1e9;
    /// A session other than "default" ends after this many seconds without a client. 0 is never.
    double idle_timeout = 0;
};

struct ServerStatus : HostStatus {
    Capacity capacity;
    bool draining = false;

    /// Why it would refuse a new session. Empty if it would not.
    std::string refusal() const;
};

/// Starts, finds and ends the sessions of a Host that runs on another thread. Any number of threads may use it at once.
/// Its members throw RequestError.
class SessionManager {
public:
    /// Runs a job on the host's thread, waits for it and passes on what it throws.
    using WithHost = std::function<void(const std::function<void(Host&)>& job)>;

    /// During a drain, a session is left empty for `token_seconds`, since its players may still be on their way.
    SessionManager(const Capacity& capacity, double token_seconds, SessionFactory factory, WithHost with_host,
                   Journal journal);

    const SessionFactory& factory() const { return factory_; }
    ServerStatus status() const;
    SessionStatus status_of(const std::string& name) const;
    /// Runs a job on the host's thread, between the session's ticks, and passes on what it throws.
    void with_session(const std::string& name, const std::function<void(Session&)>& job) const;

    /// Also throws InputError, for a scene that cannot be loaded.
    SessionStatus create(const std::string& name, const std::string& scene);
    SessionStatus end(const std::string& name, const std::string& reason);
    /// Ends those that have been empty for too long. It never throws.
    void end_empty_sessions();
    /// From now on it takes no new session.
    void drain();
    bool is_drained();
    /// Closes every log. Sessions that the factory keeps are left to be resumed, and the others end.
    /// Returns how each stood.
    std::vector<SessionStatus> shut_down();
    bool is_shutting_down() const { return shutting_down_; }

private:
    void visit(const std::string& name, const std::function<void(Host&, Session&)>& job) const;
    std::unique_ptr<Session> take(const std::string& name, const std::optional<std::string>& reason) const;

    Capacity capacity_;
    double token_seconds_;
    SessionFactory factory_;
    WithHost with_host_;
    Journal journal_;
    /// Held while sessions are created or ended, so that a name or a place found free stays free while a scene bakes.
    std::mutex lifecycle_;
    std::atomic<bool> draining_ = false;
    std::atomic<bool> shutting_down_ = false;
};

}  // namespace crumple::server
