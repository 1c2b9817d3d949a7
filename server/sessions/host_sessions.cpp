// The half of Host that starts, ticks, replaces and ends sessions.
#include <ctime>
#include <utility>

#include "content/text/text.h"
#include "server/sessions/host.h"

namespace crumple::server {
namespace {

/// For handshakes and keep-alives, when no tick comes sooner.
constexpr protocol::Duration kLongestSleep = std::chrono::milliseconds(25);
/// Looking over every connection is too much to do after each tick of each session.
constexpr protocol::Duration kUpkeepInterval = std::chrono::milliseconds(2);
/// An idle session runs its ticks this late, several at a time, since waking a thread costs more than they do.
constexpr protocol::Duration kDoze = TickClock::kMaxCatchUp / 2;
constexpr double kLoadMemorySeconds = 2;
constexpr double kStuckSeconds = 10;

/// Time that the thread spends waiting for a core is not the session's load.
double thread_seconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

}  // namespace

double HostStatus::load() const {
    double sum = 0;
    for (const SessionStatus& session : sessions) {
        sum += session.load;
    }
    return sum;
}

bool HostStatus::is_ticking() const {
    return sessions.empty() ||
           std::ranges::any_of(sessions, [](const SessionStatus& s) { return s.seconds_busy < kStuckSeconds; });
}

protocol::Time Host::update(protocol::Time now, protocol::UnixSeconds unix_now) {
    now_ = now;
    if (now >= next_upkeep_) {
        netcode_.update(now, unix_now);
        next_upkeep_ = now + kUpkeepInterval;
    }
    const bool may_doze = hooks_.offload != nullptr;
    protocol::Time next = now + kLongestSleep;
    for (auto entry = sessions_.begin(); entry != sessions_.end();) {
        const SharedRunning running = entry++->second;
        if (due_time(*running, may_doze) <= now) {
            start_ticks(running);
        }
        next = std::min(next, due_time(*running, may_doze));
    }
    send_outbox();
    finish_leaving();
    return next;
}

protocol::Time Host::due_time(const Running& running, bool may_doze) {
    if (running.away_since || !running.session) {
        return protocol::Time::max();
    }
    return running.clock.next() + (may_doze && running.session->is_idle() ? kDoze : protocol::Duration{});
}

void Host::send_away(const SharedRunning& running, std::function<void()> work, std::function<void()> done) {
    running->away_since = now_;
    if (hooks_.offload) {
        return hooks_.offload(std::move(work), std::move(done));
    }
    work();
    done();
}

void Host::start_ticks(const SharedRunning& running) {
    if (draining_) {
        running->session->set_draining();
    }
    // With clients it runs one tick at a time, so that their datagrams are read between ticks.
    const bool takes_all = hooks_.offload && running->session->is_idle();
    int ticks = 0;
    while ((ticks == 0 || takes_all) && running->clock.take(now_)) {
        ++ticks;
    }
    const auto work = [away = running.get(), ticks, now = now_] {
        const double before = thread_seconds();
        try {
            for (int i = 0; i < ticks && !away->session->is_over(); ++i) {
                away->session->step(now);
            }
        } catch (const std::exception& error) {
            away->failure = error.what();
        } catch (...) {
            away->failure = "its rules threw something that is not a std::exception";
        }
        away->tick_processor_seconds = (thread_seconds() - before) / ticks;
    };
    send_away(running, work, [this, running, ticks] { finish_ticks(running, ticks); });
}

void Host::finish_ticks(const SharedRunning& running, int ticks) {
    send_outbox();
    tend_clients(*running->session);
    if (running->failure || running->session->is_over()) {
        return replace(running);
    }
    const double rate = running->status.tick_rate;
    const double weight = std::min(ticks / (kLoadMemorySeconds * rate), 1.0);
    // However far behind it is, it has only the one thread.
    running->load += (std::min(running->tick_processor_seconds * rate, 1.0) - running->load) * weight;
    running->status = running->session->status();
    review(*running);
    settle_in(*running);
}

void Host::replace(const SharedRunning& running) {
    const std::string name = running->status.name;
    const std::optional<std::string> failure = std::exchange(running->failure, std::nullopt);
    if (failure) {
        ++failures_;
        journal_(Severity::kError, about_session("session_failed", name, "failed: " + content::printable(*failure)));
    }
    // Its clients find that their connections have gone, and resume into whatever follows.
    forget_clients(*running);
    ++running->lineage.epoch;
    const auto work = [this, away = running.get(), has_failed = failure.has_value()] {
        std::unique_ptr<Session> old = std::move(away->session);
        away->session = hooks_.succeed ? hooks_.succeed(std::move(old), has_failed) : nullptr;
    };
    send_away(running, work, [this, running] {
        if (running->session) {
            running->status = running->session->status();
            running->clock = TickClock(running->status.tick_rate, now_);
            running->lost_when_reviewed = {};
        } else {
            erase(*running);
        }
        settle_in(*running);
    });
}

void Host::settle_in(Running& running) {
    running.away_since.reset();
    for (const Visit& job : std::exchange(running.waiting, {})) {
        job(running.session.get());
    }
}

void Host::review(Running& running) {
    if (now_ - running.reviewed < std::chrono::seconds(1)) {
        return;
    }
    // With what the next tick will let go, so that a stall is reported as it ends.
    const protocol::Duration late = now_ - running.clock.next() - TickClock::kMaxCatchUp;
    const protocol::Duration lost = running.clock.time_lost() + std::max(late, protocol::Duration{});
    running.session->set_clock_speed(1 - protocol::in_seconds(lost - std::exchange(running.lost_when_reviewed, lost)) /
                                             protocol::in_seconds(now_ - std::exchange(running.reviewed, now_)));
    const std::string& name = running.status.name;
    const std::string& error = running.status.log.error;
    if (std::exchange(running.log_error, error) == error) {
        return;
    }
    if (error.empty()) {
        journal_(Severity::kInfo, about_session("log_recovered", name, "is writing its log again"));
    } else {
        journal_(Severity::kError,
                 about_session("log_failed", name, "cannot write its log: " + content::printable(error)));
    }
}

void Host::add(std::unique_ptr<Session> session) {
    const SessionStatus first = session->status();
    const std::string log = first.log.files.empty() ? "" : ", with its log in " + first.log.files.back().string();
    journal_(Severity::kInfo,
             about_session("session_started", first.name,
                           "has started at tick " + std::to_string(first.tick) + content::printable(log)));
    Running running{.clock = {first.tick_rate, now_},
                    .events = session->referee().log(),
                    .lineage = session->lineage(),
                    .status = first,
                    .reviewed = now_};
    running.session = std::move(session);
    sessions_.emplace(first.name, std::make_shared<Running>(std::move(running)));
}

void Host::visit(const std::string& name, Visit job) {
    if (!has(name)) {
        return job(nullptr);
    }
    // Held here, since the job may remove it.
    const SharedRunning running = sessions_.at(name);
    visit(*running, std::move(job));
}

void Host::visit(Running& running, Visit job) {
    if (running.away_since) {
        running.waiting.push_back(std::move(job));
    } else {
        job(running.session.get());
    }
}

Session* Host::find(const std::string& name) {
    const auto found = sessions_.find(name);
    return found == sessions_.end() || found->second->away_since ? nullptr : found->second->session.get();
}

std::unique_ptr<Session> Host::remove(const std::string& name, const std::optional<std::string>& reason) {
    if (find(name) == nullptr) {
        return nullptr;
    }
    const SharedRunning running = sessions_.at(name);
    if (reason) {
        running->session->dismiss_all(*reason, now_);
        tend_clients(*running->session);
    }
    erase(*running);
    return std::move(running->session);
}

void Host::erase(Running& running) {
    const SessionStatus& last = running.status;
    journal_(Severity::kInfo,
             about_session("session_stopped", last.name, "has stopped at tick " + std::to_string(last.tick)));
    forget_clients(running);
    running.events->close();
    sessions_.erase(last.name);
}

HostStatus Host::status() const {
    HostStatus status{{}, netcode_.refusals(), connection_count(), sent_, received_, failures_};
    for (const auto& [name, running] : sessions_) {
        // It is kept, or an answer during the next tick would be older than this one.
        if (!running->away_since) {
            running->status = running->session->status();
        }
        SessionStatus& session = status.sessions.emplace_back(running->status);
        session.seconds_lost = protocol::in_seconds(running->clock.time_lost());
        session.seconds_busy = protocol::in_seconds(now_ - running->away_since.value_or(now_));
        session.load = running->load;
    }
    return status;
}

}  // namespace crumple::server
