#include "server/sessions/host.h"

#include <ctime>
#include <utility>

#include "content/text/text.h"

namespace crumple::server {
namespace {

using protocol::Address;
using protocol::MemberId;

/// Past this many, datagrams for a session that is stuck are dropped.
constexpr std::size_t kMaxWaitingVisits = 4096;

void count(Traffic& traffic, const Address& peer, protocol::ByteView datagram) {
    ++traffic.datagrams;
    traffic.bytes += datagram.size() + peer.header_bytes();
}

JournalLine about_client(std::string_view event, const Address& client, const char* what, const std::string& session) {
    return {event, to_string(client) + " " + what + " session " + session, session, to_string(client)};
}

/// For handshakes and keep-alives, when no tick comes sooner.
constexpr protocol::Duration kLongestSleep = std::chrono::milliseconds(25);
/// Looking over every connection is too much to do after each tick of each session.
constexpr protocol::Duration kUpkeepInterval = std::chrono::milliseconds(2);
/// An idle session runs its ticks this late, several at a time, since waking a thread costs more than they do.
constexpr protocol::Duration kIdleBatchDelay = TickClock::kMaxCatchUp / 2;
constexpr double kLoadMemorySeconds = 2;
constexpr double kStuckSeconds = 10;

/// Time that the thread spends waiting for a core is not the session's load.
double thread_seconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

}  // namespace

Host::Host(const protocol::NetcodeServerSettings& settings, protocol::SendDatagram send, Journal journal,
           protocol::Time now, HostHooks hooks)
    : journal_(std::move(journal)),
      hooks_(std::move(hooks)),
      now_(now),
      next_upkeep_(now),
      netcode_(
          settings,
          [this, send = std::move(send)](const Address& to, protocol::ByteView datagram) {
              count(sent_, to, datagram);
              send(to, datagram);
          },
          *this) {
    netcode_.update(now, settings.started);
}

void Host::receive(const Address& from, protocol::ByteView datagram, protocol::Time now) {
    now_ = now;
    count(received_, from, datagram);
    netcode_.receive(from, datagram);
}

void Host::on_connect(const Address& client, std::uint64_t /*client_id*/, const protocol::UserData& data) {
    const auto returning = protocol::read_claim(data);
    if (returning && !epoch_to_resume(data)) {
        // Its place went during the handshake. It is in the middle of another stream, and could read no farewell.
        return netcode_.disconnect(client);
    }
    const auto ticket = returning ? returning->ticket : protocol::read_ticket(data);
    if (!ticket || !has(ticket->session)) {
        return refuse(
            client, ticket ? "there is no session named " + ticket->session : "the token's user data is not a ticket");
    }
    const SharedRunning running = sessions_.at(ticket->session);
    const protocol::Claim claim =
        returning.value_or(protocol::Claim{*ticket, running->lineage, MemberId{protocol::random_id()}});
    const bool is_new = !returning;
    journal_(Severity::kInfo, is_new ? about_client("connected", client, "has connected to", ticket->session)
                                     : about_client("resumed", client, "has resumed in", ticket->session));
    const Peer peer{claim.member, running};
    attach(client, peer);
    visit_for(peer, [this, claim, is_new, data](Session& session) {
        if (!is_new && !session.honours(claim)) {
            return disconnect(claim.member);
        }
        if (!session.resume(claim.member, now_)) {
            const std::string spare(is_new ? data.end() - protocol::Ticket::kSpareBytes : data.end(), data.end());
            session.admit(claim, spare, sender_to(claim.member), now_);
            update_clients(session);
        }
    });
}

void Host::on_payload(const Address& client, protocol::ByteView payload) {
    const Peer peer = peers_.at(client);
    if (!peer.running) {
        protocol::Feed& feed = leaving_.at(peer.member).feed;
        feed.receive(payload, now_);
    } else if (peer.running->waiting.size() < kMaxWaitingVisits) {
        visit_for(peer, [member = peer.member, bytes = protocol::Bytes(payload.begin(), payload.end()),
                         arrival = now_](Session& session) { session.receive(member, bytes, arrival); });
    }
}

void Host::on_disconnect(const Address& client) {
    const Peer peer = detach(client);
    leaving_.erase(peer.member);
    if (peer.running) {
        journal_(Severity::kInfo, about_client("left", client, "has left", peer.running->status.name));
        visit_for(peer, [this, member = peer.member](Session& session) { session.drop(member, now_); });
    }
}

void Host::on_timeout(const Address& client) {
    const Peer peer = detach(client);
    leaving_.erase(peer.member);
    if (peer.running) {
        journal_(Severity::kInfo, about_client("silent", client, "has fallen silent in", peer.running->status.name));
        visit_for(peer, [member = peer.member](Session& session) { session.mark_absent(member); });
    }
}

std::optional<std::uint32_t> Host::epoch_to_resume(const protocol::UserData& data) {
    const auto claim = protocol::read_claim(data);
    if (!claim || !has(claim->ticket.session)) {
        return std::nullopt;
    }
    // A session that is away is asked when it is back.
    const Running& running = *sessions_.at(claim->ticket.session);
    const bool may = running.busy_since ? claim->lineage.id == running.lineage.id : running.session->honours(*claim);
    return may ? std::optional(running.lineage.epoch) : std::nullopt;
}

void Host::visit_for(const Peer& peer, std::function<void(Session&)> job) {
    visit(*peer.running, [epoch = peer.running->lineage.epoch, job = std::move(job)](Session* session) {
        if (session != nullptr && session->lineage().epoch == epoch) {
            job(*session);
        }
    });
}

void Host::attach(const Address& client, const Peer& peer) {
    if (const auto old = addresses_.find(peer.member); old != addresses_.end()) {
        netcode_.forget(old->second);
        peers_.erase(old->second);
    }
    leaving_.erase(peer.member);
    addresses_[peer.member] = client;
    peers_[client] = peer;
}

Host::Peer Host::detach(const Address& client) {
    Peer peer = peers_.at(client);
    addresses_.erase(peer.member);
    peers_.erase(client);
    return peer;
}

void Host::disconnect(MemberId member) {
    if (const auto found = addresses_.find(member); found != addresses_.end()) {
        const Address client = found->second;
        netcode_.disconnect(client);
        detach(client);
    }
}

void Host::forget_clients(const Running& running) {
    for (auto peer = peers_.begin(); peer != peers_.end();) {
        const auto [client, current] = *peer++;
        if (current.running.get() == &running) {
            netcode_.forget(client);
            detach(client);
        }
    }
}

void Host::refuse(const Address& client, const std::string& reason) {
    const MemberId member{protocol::random_id()};
    attach(client, {member});
    protocol::Feed feed({}, sender_to(member), now_);
    feed.dismiss(reason, now_);
    Session::Members refused;
    refused.emplace(member, Session::Member{std::move(feed)});
    adopt_dismissed(std::move(refused));
}

protocol::Link::SendPacket Host::sender_to(MemberId member) {
    return [this, member](protocol::ByteView packet) {
        const std::lock_guard lock(outbox_mutex_);
        outbox_.emplace_back(member, protocol::Bytes(packet.begin(), packet.end()));
    };
}

void Host::send_outbox() {
    std::unique_lock lock(outbox_mutex_);
    const auto packets = std::exchange(outbox_, {});
    lock.unlock();
    for (const auto& [member, packet] : packets) {
        if (const auto address = addresses_.find(member); address != addresses_.end()) {
            netcode_.send_payload(address->second, packet);
        }
    }
}

void Host::update_clients(Session& session) {
    session.offer_credentials([&](const protocol::Claim& claim) {
        protocol::ResumeCredential credential = netcode_.credential_for(write_claim(claim));
        return protocol::Resumption{credential.key, std::move(credential.sealed), claim.lineage.epoch,
                                    static_cast<std::uint32_t>(session.resume_window().count())};
    });
    adopt_dismissed(session.take_dismissed());
}

void Host::adopt_dismissed(Session::Members dismissed) {
    for (const auto& [id, member] : dismissed) {
        if (const auto address = addresses_.find(id); address != addresses_.end()) {
            const std::string client = to_string(address->second);
            journal_(Severity::kInfo,
                     {"dismissed", client + " is dismissed: " + content::printable(member.feed.dismissal()),
                      member.ticket.session, client});
            peers_.at(address->second).running = nullptr;
        }
    }
    leaving_.merge(dismissed);
}

void Host::finish_leaving() {
    std::erase_if(leaving_, [this](const auto& entry) {
        const bool is_done = leaving_.at(entry.first).feed.finish(now_);
        send_outbox();
        if (is_done) {
            disconnect(entry.first);
        }
        return is_done;
    });
}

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
    const bool may_batch = hooks_.offload != nullptr;
    protocol::Time next = now + kLongestSleep;
    for (auto entry = sessions_.begin(); entry != sessions_.end();) {
        const SharedRunning running = entry++->second;
        if (due_time(*running, may_batch) <= now) {
            start_ticks(running);
        }
        next = std::min(next, due_time(*running, may_batch));
    }
    send_outbox();
    finish_leaving();
    return next;
}

protocol::Time Host::due_time(const Running& running, bool may_batch) {
    if (running.busy_since || !running.session) {
        return protocol::Time::max();
    }
    return running.clock.next() + (may_batch && running.session->is_idle() ? kIdleBatchDelay : protocol::Duration{});
}

void Host::run_on_worker(const SharedRunning& running, std::function<void()> work, std::function<void()> done) {
    running->busy_since = now_;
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
    const auto work = [busy = running.get(), ticks, now = now_] {
        const double before = thread_seconds();
        try {
            for (int i = 0; i < ticks && !busy->session->is_over(); ++i) {
                busy->session->step(now);
            }
        } catch (const std::exception& error) {
            busy->failure = error.what();
        } catch (...) {
            busy->failure = "its rules threw something that is not a std::exception";
        }
        busy->tick_processor_seconds = (thread_seconds() - before) / ticks;
    };
    run_on_worker(running, work, [this, running, ticks] { finish_ticks(running, ticks); });
}

void Host::finish_ticks(const SharedRunning& running, int ticks) {
    send_outbox();
    update_clients(*running->session);
    if (running->failure || running->session->is_over()) {
        return replace(running);
    }
    const double rate = running->status.tick_rate;
    const double weight = std::min(ticks / (kLoadMemorySeconds * rate), 1.0);
    // However far behind it is, it has only the one thread.
    running->load += (std::min(running->tick_processor_seconds * rate, 1.0) - running->load) * weight;
    running->status = running->session->status();
    review(*running);
    run_waiting_jobs(*running);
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
    const auto work = [this, busy = running.get(), has_failed = failure.has_value()] {
        std::unique_ptr<Session> old = std::move(busy->session);
        busy->session = hooks_.succeed ? hooks_.succeed(std::move(old), has_failed) : nullptr;
    };
    run_on_worker(running, work, [this, running] {
        if (running->session) {
            running->status = running->session->status();
            running->clock = TickClock(running->status.tick_rate, now_);
            running->lost_when_reviewed = {};
        } else {
            erase(*running);
        }
        run_waiting_jobs(*running);
    });
}

void Host::run_waiting_jobs(Running& running) {
    running.busy_since.reset();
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
                    .events = session->dispatcher().log(),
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
    if (running.busy_since) {
        running.waiting.push_back(std::move(job));
    } else {
        job(running.session.get());
    }
}

Session* Host::find(const std::string& name) {
    const auto found = sessions_.find(name);
    return found == sessions_.end() || found->second->busy_since ? nullptr : found->second->session.get();
}

std::unique_ptr<Session> Host::remove(const std::string& name, const std::optional<std::string>& reason) {
    if (find(name) == nullptr) {
        return nullptr;
    }
    const SharedRunning running = sessions_.at(name);
    if (reason) {
        running->session->dismiss_all(*reason, now_);
        update_clients(*running->session);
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
        if (!running->busy_since) {
            running->status = running->session->status();
        }
        SessionStatus& session = status.sessions.emplace_back(running->status);
        session.seconds_lost = protocol::in_seconds(running->clock.time_lost());
        session.seconds_busy = protocol::in_seconds(now_ - running->busy_since.value_or(now_));
        session.load = running->load;
    }
    return status;
}

}  // namespace crumple::server
