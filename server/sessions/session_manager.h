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
    /// No session starts that would take the reserved load of all past this many cores, unless it is the only one.
    double max_load = 1e9;
    /// A session other than "default" ends after this many seconds without a client. 0 is never.
    double idle_timeout = 0;
};

struct ServerStatus : HostStatus {
    Capacity capacity;
    bool draining = false;
    DiskStatus disk;

    /// Why it would refuse a new session that is expected to need so many cores. Empty if it would not.
    std::string refusal(double expected_load) const;
    /// For one like the largest that it has.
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
    /// It gives one that is resuming a moment to finish, since little is known of it until then.
    SessionStatus status_of(const std::string& name) const;
    /// Runs a job on the host's thread, between the session's ticks, and passes on what it throws.
    void with_session(const std::string& name, const std::function<void(Session&)>& job) const;

    /// Also throws InputError, for a scene that cannot be loaded.
    SessionStatus create(const std::string& name, const std::string& scene, bool is_listed = false);
    /// One that is stuck in a tick is ended after the last that was whole.
    SessionStatus end(const std::string& name, const std::string& reason);
    /// Ends those that have been empty for too long. It never throws.
    void end_empty_sessions();
    /// Measures the disk, and tells the journal if that has run low or recovered. From one thread at a time.
    void watch_disk();
    /// From now on it takes no new session.
    void drain();
    bool is_drained();
    /// Closes every log. Sessions that the factory keeps are left to be resumed, and the others end.
    /// Returns how each stood.
    std::vector<SessionStatus> shut_down();
    bool is_shutting_down() const { return shutting_down_; }

private:
    /// A session that is no longer the host's.
    struct Taken {
        std::shared_ptr<SessionContext> context;
        /// Null if it was stuck, and has been abandoned.
        std::unique_ptr<Session> session;
    };
    using Job = std::function<void(Host&, Session&)>;

    /// Returns false, and never runs the job, if the session stays busy for that long.
    bool visit_within(std::chrono::milliseconds patience, const std::string& name, const Job& job) const;
    void visit(const std::string& name, const Job& job) const;
    Taken take(const std::string& name, const std::optional<std::string>& reason,
               std::chrono::milliseconds patience) const;
    /// Leaves its log as the next server should find it.
    SessionStatus stop(Taken taken, SessionStatus last) const;

    Capacity capacity_;
    double token_seconds_;
    SessionFactory factory_;
    WithHost with_host_;
    Journal journal_;
    /// Held while sessions are created or ended, so that a name or a place found free stays free while a scene bakes.
    std::mutex lifecycle_;
    bool was_disk_low_ = false;
    std::atomic<bool> draining_ = false;
    std::atomic<bool> shutting_down_ = false;
};

}  // namespace crumple::server
