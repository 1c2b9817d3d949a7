#include "server/sessions/session_manager.h"

#include <condition_variable>

#include <fmt/core.h>

namespace crumple::server {
namespace {

constexpr auto kTickTimeout = std::chrono::seconds(10);

/// Shared by a thread that waits for a session and the job that it has left there.
struct PendingJob {
    std::mutex mutex;
    std::condition_variable changed;
    /// The job has run, or the thread has given up.
    bool is_over = false;
    std::exception_ptr failure;
};

RequestError no_such_session(const std::string& name) { return {404, "there is no session named " + name}; }

}  // namespace

std::string ServerStatus::refusal() const {
    if (draining) {
        return "the server is draining";
    }
    if (sessions.size() >= capacity.max_sessions) {
        return fmt::format("the server has no room for another session: it has {}", sessions.size());
    }
    if (load() >= capacity.max_load) {
        return fmt::format("the server has no headroom: its sessions need {:.2f} cores, and may use {:.2f}", load(),
                           capacity.max_load);
    }
    return {};
}

SessionManager::SessionManager(const Capacity& capacity, double token_seconds, SessionFactory factory,
                               WithHost with_host, Journal journal)
    : capacity_(capacity),
      token_seconds_(token_seconds),
      factory_(std::move(factory)),
      with_host_(std::move(with_host)),
      journal_(std::move(journal)) {}

ServerStatus SessionManager::status() const {
    ServerStatus status{{}, capacity_, draining_ || shutting_down_};
    with_host_([&](Host& host) { static_cast<HostStatus&>(status) = host.status(); });
    return status;
}

SessionStatus SessionManager::status_of(const std::string& name) const {
    const std::vector<SessionStatus> sessions = status().sessions;
    const auto found = std::ranges::find(sessions, name, &SessionStatus::name);
    if (found == sessions.end()) {
        throw no_such_session(name);
    }
    return *found;
}

void SessionManager::visit(const std::string& name, const std::function<void(Host&, Session&)>& job) const {
    const auto pending = std::make_shared<PendingJob>();
    with_host_([&](Host& host) {
        host.visit(name, [pending, &host, &name, &job](Session* session) {
            const std::lock_guard lock(pending->mutex);
            if (std::exchange(pending->is_over, true)) {
                return;
            }
            try {
                if (session == nullptr) {
                    throw no_such_session(name);
                }
                job(host, *session);
            } catch (...) {
                pending->failure = std::current_exception();
            }
            pending->changed.notify_all();
        });
    });
    std::unique_lock lock(pending->mutex);
    pending->changed.wait_for(lock, kTickTimeout, [&] { return pending->is_over; });
    if (!std::exchange(pending->is_over, true)) {
        throw RequestError(503, "session " + name + " is too busy to answer");
    }
    if (pending->failure) {
        std::rethrow_exception(std::exchange(pending->failure, nullptr));
    }
}

void SessionManager::with_session(const std::string& name, const std::function<void(Session&)>& job) const {
    visit(name, [&](Host&, Session& session) { job(session); });
}

std::unique_ptr<Session> SessionManager::take(const std::string& name, const std::optional<std::string>& reason) const {
    std::unique_ptr<Session> session;
    visit(name, [&](Host& host, Session&) { session = host.remove(name, reason); });
    return session;
}

SessionStatus SessionManager::create(const std::string& name, const std::string& scene) {
    const std::scoped_lock lock(lifecycle_);
    const ServerStatus now = status();
    if (std::ranges::count(now.sessions, name, &SessionStatus::name) != 0) {
        throw RequestError(409, "there is already a session named " + name);
    }
    if (const std::string refusal = now.refusal(); !refusal.empty()) {
        throw RequestError(503, refusal);
    }
    const content::LoadedScene loaded = factory_.load_named_scene(scene);
    std::unique_ptr<Session> session;
    try {
        session = factory_.create(name, loaded);
    } catch (const InputError& error) {
        // The request was sound, so this is the server's fault: most likely its data folder.
        throw RequestError(500, error.what());
    }
    SessionStatus first = session->status();
    with_host_([&](Host& host) { host.add(std::move(session)); });
    return first;
}

SessionStatus SessionManager::end(const std::string& name, const std::string& reason) {
    const std::scoped_lock lock(lifecycle_);
    return factory_.finish(*take(name, reason));
}

void SessionManager::end_empty_sessions() {
    if (!draining_ && capacity_.idle_timeout == 0) {
        return;
    }
    const auto is_due = [&](const SessionStatus& session) {
        const bool times_out = capacity_.idle_timeout > 0 && session.name != "default";
        return (draining_ && session.seconds_empty >= token_seconds_) ||
               (times_out && session.seconds_empty >= capacity_.idle_timeout);
    };
    for (const SessionStatus& candidate : status().sessions) {
        if (!is_due(candidate)) {
            continue;
        }
        try {
            const std::scoped_lock lock(lifecycle_);
            std::unique_ptr<Session> empty;
            // A player may have come since.
            visit(candidate.name, [&](Host& host, Session& session) {
                empty = is_due(session.status()) ? host.remove(candidate.name, "the session has ended") : nullptr;
            });
            if (empty) {
                factory_.finish(*empty);
            }
        } catch (const RequestError&) {  // NOLINT(bugprone-empty-catch): it has gone, or is tried again next time
        }
    }
}

void SessionManager::drain() {
    if (!draining_.exchange(true)) {
        journal_(Severity::kInfo, {"draining", "the server is draining: it exits once its sessions have ended"});
    }
    with_host_([](Host& host) { host.drain(); });
}

bool SessionManager::is_drained() {
    if (!draining_) {
        return false;
    }
    const std::unique_lock lock(lifecycle_, std::try_to_lock);
    return lock.owns_lock() && status().sessions.empty();
}

std::vector<SessionStatus> SessionManager::shut_down() {
    shutting_down_ = true;
    const std::scoped_lock lock(lifecycle_);
    // A client that hears nothing keeps trying to resume, and so finds the next server.
    const auto reason =
        factory_.keeps_sessions ? std::nullopt : std::optional<std::string>("the server is shutting down");
    std::vector<SessionStatus> sessions = status().sessions;
    for (SessionStatus& last : sessions) {
        try {
            const std::unique_ptr<Session> session = take(last.name, reason);
            if (factory_.keeps_sessions) {
                session->settle();
            }
            last = session->close();
        } catch (const std::exception& error) {
            last.log.error = error.what();
        }
    }
    return sessions;
}

}  // namespace crumple::server
