#include "server/sessions/session_manager.h"

#include <condition_variable>
#include <utility>

#include <fmt/core.h>

namespace crumple::server {
namespace {

constexpr auto kTickTimeout = std::chrono::seconds(10);
/// For a session that is to end or stop, and for one that is resuming to say how it stands.
constexpr std::chrono::milliseconds kPatience = std::chrono::seconds(2);

/// Shared by a thread that waits for a session and the job that it has left there.
struct PendingJob {
    std::mutex mutex;
    std::condition_variable changed;
    /// The job has run, or the thread has given up.
    bool is_over = false;
    std::exception_ptr failure;
};

RequestError no_such_session(const std::string& name) { return {404, "there is no session named " + name}; }

SessionStatus find_status(const HostStatus& host, const std::string& name) {
    const auto found = std::ranges::find(host.sessions, name, &SessionStatus::name);
    if (found == host.sessions.end()) {
        throw no_such_session(name);
    }
    return *found;
}

}  // namespace

std::string ServerStatus::refusal(double expected_load) const {
    if (draining) {
        return "the server is draining";
    }
    if (sessions.size() >= capacity.max_sessions) {
        return fmt::format("the server has no room for another session: it has {}", sessions.size());
    }
    if (disk.is_low) {
        return "the server has no room for another session: its disk is nearly full";
    }
    const double reserved = reserved_load();
    if (reserved >= capacity.max_load || (!sessions.empty() && reserved + expected_load > capacity.max_load)) {
        return fmt::format(
            "the server has no headroom: its sessions have {:.2f} cores reserved, another would need {:.2f}, and all "
            "may "
            "use {:.2f}",
            reserved, expected_load, capacity.max_load);
    }
    return {};
}

std::string ServerStatus::refusal() const {
    double largest = 0;
    for (const SessionStatus& session : sessions) {
        largest = std::max(largest, session.expected_load);
    }
    return refusal(largest);
}

SessionManager::SessionManager(const Capacity& capacity, double token_seconds, SessionFactory factory,
                               WithHost with_host, Journal journal)
    : capacity_(capacity),
      token_seconds_(token_seconds),
      factory_(std::move(factory)),
      with_host_(std::move(with_host)),
      journal_(std::move(journal)) {
    if (!factory_.data_folder.empty()) {
        factory_.reserve = std::make_shared<DiskReserve>(*factory_.disk, factory_.data_folder, factory_.keeps_sessions);
    }
}

ServerStatus SessionManager::status() const {
    ServerStatus status{
        {}, capacity_, draining_ || shutting_down_, factory_.reserve ? factory_.reserve->status() : DiskStatus{}};
    with_host_([&](Host& host) { static_cast<HostStatus&>(status) = host.status(); });
    for (SessionStatus& session : status.sessions) {
        session.listing = factory_.listings->find(session.name);
    }
    return status;
}

SessionStatus SessionManager::status_of(const std::string& name) const {
    SessionStatus found = find_status(status(), name);
    if (!found.is_resuming) {
        return found;
    }
    visit_within(kPatience, name, [](Host&, Session&) {});
    return find_status(status(), name);
}

void SessionManager::visit(const std::string& name, const Job& job) const {
    if (!visit_within(kTickTimeout, name, job)) {
        throw RequestError(503, "session " + name + " is too busy to answer");
    }
}

bool SessionManager::visit_within(std::chrono::milliseconds patience, const std::string& name, const Job& job) const {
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
    pending->changed.wait_for(lock, patience, [&] { return pending->is_over; });
    if (!std::exchange(pending->is_over, true)) {
        return false;
    }
    if (pending->failure) {
        std::rethrow_exception(std::exchange(pending->failure, nullptr));
    }
    return true;
}

void SessionManager::with_session(const std::string& name, const std::function<void(Session&)>& job) const {
    visit(name, [&](Host&, Session& session) { job(session); });
}

SessionManager::Taken SessionManager::take(const std::string& name, const std::optional<std::string>& reason,
                                           std::chrono::milliseconds patience) const {
    Taken taken;
    const auto remove = [&](Host& host, Session& session) { taken = {session.context(), host.remove(name, reason)}; };
    if (!visit_within(patience, name, remove)) {
        with_host_([&](Host& host) { taken.context = host.abandon(name, reason.has_value()); });
    }
    if (!taken.context) {
        throw no_such_session(name);
    }
    return taken;
}

SessionStatus SessionManager::create(const std::string& name, const std::string& scene, bool is_listed) {
    const std::scoped_lock lock(lifecycle_);
    if (factory_.reserve) {
        factory_.reserve->refresh();
    }
    const ServerStatus now = status();
    if (std::ranges::count(now.sessions, name, &SessionStatus::name) != 0) {
        throw RequestError(409, "there is already a session named " + name);
    }
    const auto require_room = [&](double expected_load) {
        if (const std::string refusal = now.refusal(expected_load); !refusal.empty()) {
            throw RequestError(503, refusal);
        }
    };
    // Once before the scene is baked, which can be slow.
    require_room(0);
    const content::LoadedScene loaded = factory_.load_named_scene(scene);
    require_room(factory_.settings.expected_load(plan_of(loaded.scene).seats.size(), loaded.scene.settings.tick_rate));
    std::unique_ptr<Session> session = factory_.create(name, loaded, {}, {}, {scene, is_listed});
    SessionStatus first = session->status();
    first.listing = factory_.listings->find(name);
    if (!first.log.error.empty()) {
        const std::shared_ptr<SessionContext> context = session->context();
        session.reset();
        forget_session(*context, journal_);
        throw RequestError(500, first.log.error);
    }
    with_host_([&](Host& host) { host.add(std::move(session)); });
    return first;
}

SessionStatus SessionManager::end(const std::string& name, const std::string& reason) {
    const std::scoped_lock lock(lifecycle_);
    SessionStatus last = find_status(status(), name);
    const Taken taken = take(name, reason, kPatience);
    if (taken.session) {
        const SessionStatus before = std::exchange(last, taken.session->close());
        last.failures = before.failures;
        last.listing = before.listing;
    } else {
        last.log = taken.context->break_off_log().value_or(last.log);
    }
    forget_session(*taken.context, journal_);
    return last;
}

void SessionManager::watch_disk() {
    const DiskStatus disk = factory_.reserve ? factory_.reserve->refresh() : DiskStatus{};
    if (std::exchange(was_disk_low_, disk.is_low) == disk.is_low) {
        return;
    }
    if (disk.is_low) {
        journal_(Severity::kError, {"disk_low", "the data folder's disk has only " + describe_shortage(disk.space) +
                                                    " free, so no session is started"});
    } else {
        journal_(Severity::kInfo, {"disk_recovered", "the data folder's disk has room again"});
    }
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
        if (candidate.is_resuming || candidate.seconds_busy > 1 || !is_due(candidate)) {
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
                empty->close();
                forget_session(*empty->context(), journal_);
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

SessionStatus SessionManager::stop(Taken taken, SessionStatus last) const {
    if (!taken.session) {
        last.log = taken.context->break_off_log().value_or(RecorderStatus{});
        return last;
    }
    if (!factory_.keeps_sessions) {
        return taken.session->close();
    }
    taken.session->settle();
    if (!taken.session->is_over()) {
        return taken.session->close();
    }
    // Its end, or its change of scene, has been promised.
    last = taken.session->status();
    const Successor next = factory_.succeed({taken.context, std::move(taken.session)}, journal_);
    return next.session ? next.session->close() : last;
}

std::vector<SessionStatus> SessionManager::shut_down() {
    shutting_down_ = true;
    const std::scoped_lock lock(lifecycle_);
    // A client that hears nothing keeps trying to resume, and so finds the next server.
    const auto reason =
        factory_.keeps_sessions ? std::nullopt : std::optional<std::string>("the server is shutting down");
    std::vector<SessionStatus> sessions = status().sessions;
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    for (SessionStatus& last : sessions) {
        try {
            // Stuck sessions share one wait, and each of the others still has time to finish a tick.
            const auto left =
                std::chrono::duration_cast<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
            last = stop(take(last.name, reason, std::max(left, kPatience / 20)), last);
        } catch (const std::exception& error) {
            last.log.error = error.what();
        }
    }
    return sessions;
}

}  // namespace crumple::server
