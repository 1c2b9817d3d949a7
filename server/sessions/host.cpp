#include "server/sessions/host.h"

#include <utility>

#include "content/text/text.h"
#include "server/platform/thread_time.h"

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
constexpr protocol::Duration kTimeBetweenResumes = std::chrono::seconds(5);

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
    if (returning && epoch_to_resume(data) != protocol::epoch_in(data)) {
        // Its place went or changed during the handshake, so it is ready for the wrong stream. It will ask again.
        return netcode_.forget(client);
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
    if (const auto follower = running->followers.find(claim.member); follower != running->followers.end()) {
        return follower->second.feed.resume(now_);
    }
    visit_for(peer, [this, claim, is_new, data](Session& session) {
        if (!is_new && !session.honours(claim)) {
            return forget(claim.member);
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
    } else if (const auto follower = peer.running->followers.find(peer.member);
               follower != peer.running->followers.end()) {
        follower->second.feed.receive(payload, now_);
    } else if (peer.running->waiting_clients.size() < kMaxWaitingVisits) {
        visit_for(peer, [member = peer.member, bytes = protocol::Bytes(payload.begin(), payload.end()),
                         arrival = now_](Session& session) { session.receive(member, bytes, arrival); });
    }
}

void Host::on_disconnect(const Address& client) {
    const Peer peer = detach(client);
    leaving_.erase(peer.member);
    if (peer.running) {
        journal_(Severity::kInfo, about_client("left", client, "has left", peer.running->status.name));
        peer.running->followers.erase(peer.member);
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

void Host::on_move(const Address& from, const Address& to) {
    const Peer peer = detach(from);
    addresses_[peer.member] = to;
    peers_[to] = peer;
}

std::optional<std::uint32_t> Host::epoch_to_resume(const protocol::UserData& data) {
    const auto claim = protocol::read_claim(data);
    if (!claim || !has(claim->ticket.session)) {
        return std::nullopt;
    }
    const Running& running = *sessions_.at(claim->ticket.session);
    if (const auto follower = running.followers.find(claim->member); follower != running.followers.end()) {
        return follower->second.epoch;
    }
    // A session that is away is asked when it is back.
    const bool may = running.busy_since ? running.status.is_resuming || claim->lineage.id == running.lineage.id
                                        : running.session->honours(*claim);
    return may ? std::optional(running.lineage.epoch) : std::nullopt;
}

void Host::visit_for(const Peer& peer, std::function<void(Session&)> job) {
    if (peer.running->busy_since) {
        peer.running->waiting_clients.push_back(std::move(job));
    } else {
        job(*peer.running->session);
    }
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

void Host::forget(MemberId member) {
    if (const auto found = addresses_.find(member); found != addresses_.end()) {
        const Address client = found->second;
        netcode_.forget(client);
        detach(client);
    }
}

std::vector<MemberId> Host::connected_to(const Running& running) const {
    std::vector<MemberId> members;
    for (const auto& [client, peer] : peers_) {
        if (peer.running.get() == &running) {
            members.push_back(peer.member);
        }
    }
    return members;
}

void Host::refuse_waiting(const Running& running) {
    for (const MemberId member : connected_to(running)) {
        if (!running.followers.contains(member)) {
            const Address client = addresses_.at(member);
            detach(client);
            refuse(client, "the session has ended");
        }
    }
}

void Host::lead_followers(Running& running) {
    for (auto entry = running.followers.begin(); entry != running.followers.end();) {
        const auto current = entry++;
        if (current->second.feed.deliver_rest(now_) || now_ >= current->second.deadline) {
            forget(current->first);
            running.followers.erase(current);
        }
    }
}

void Host::refuse(const Address& client, const std::string& reason) {
    const MemberId member{protocol::random_id()};
    attach(client, {member});
    protocol::Feed feed({}, sender_to(member), now_);
    feed.refuse(reason, now_);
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

double HostStatus::reserved_load() const {
    double sum = 0;
    for (const SessionStatus& session : sessions) {
        sum += session.reserved_load();
    }
    return sum;
}

bool HostStatus::is_ticking() const {
    return sessions.empty() || std::ranges::any_of(sessions, [](const SessionStatus& s) {
               return s.is_resuming || s.seconds_busy < kStuckSeconds;
           });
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
        } else if (running->retry_at && *running->retry_at <= now) {
            find_successor(running, false);
        }
        lead_followers(*running);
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
        return hooks_.offload(std::move(work), [this, running, finish = std::move(done)] {
            running->context->watchdog.is_cancelled() ? discard(running) : finish();
        });
    }
    work();
    done();
}

void Host::discard(const SharedRunning& running) {
    const auto work = [busy = running.get()] { busy->session.reset(); };
    const auto done = [this, running] { --stuck_threads_; };
    if (hooks_.offload) {
        return hooks_.offload(work, done);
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
    const protocol::Duration lateness = takes_all ? protocol::Duration{} : now_ - running->clock.next();
    int ticks = 0;
    while ((ticks == 0 || takes_all) && running->clock.take(now_)) {
        ++ticks;
    }
    const auto work = [busy = running.get(), ticks, now = now_, lateness] {
        const double before = thread_seconds();
        try {
            for (int i = 0; i < ticks && !busy->session->is_over(); ++i) {
                busy->session->step(now, lateness);
            }
        } catch (const std::exception& error) {
            busy->failure = error.what();
        } catch (...) {
            busy->failure = kStrangeException;
        }
        busy->tick_processor_seconds = (thread_seconds() - before) / ticks;
    };
    run_on_worker(running, work, [this, running, ticks] { finish_ticks(running, ticks); });
}

void Host::finish_ticks(const SharedRunning& running, int ticks) {
    send_outbox();
    update_clients(*running->session);
    for (const auto& [severity, text] : running->session->match().reports().take()) {
        const char* event = severity == Severity::kInfo ? "script_output" : "script_error";
        journal_(severity, about_session(event, running->status.name, "script: " + text));
    }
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
        ++running->failures;
        running->status.is_resuming = true;
        journal_(Severity::kError, about_session("session_failed", name, "failed: " + content::printable(*failure)));
    }
    // Those who connected during the last tick have no credential yet, and get one only as members.
    run_client_jobs(*running);
    const protocol::Time deadline = now_ + running->session->resume_window();
    for (auto& [id, member] : running->session->take_members()) {
        running->followers.emplace(id, Follower{std::move(member.feed), running->lineage.epoch, deadline});
    }
    ++running->lineage.epoch;
    find_successor(running, failure.has_value());
}

void Host::find_successor(const SharedRunning& running, bool has_failed) {
    running->retry_at.reset();
    const auto work = [this, busy = running.get(), has_failed, epoch = running->lineage.epoch] {
        Succession succession{busy->context, std::move(busy->session), has_failed, epoch};
        Successor next = hooks_.succeed ? hooks_.succeed(std::move(succession)) : Successor{};
        busy->session = std::move(next.session);
        busy->obstacle = std::move(next.obstacle);
    };
    run_on_worker(running, work, [this, running] {
        if (!running->obstacle.empty()) {
            running->retry_at = now_ + kTimeBetweenResumes;
            if (std::exchange(running->status.log.error, running->obstacle) != running->obstacle) {
                journal_(Severity::kError,
                         about_session("log_failed", running->status.name, "waits for the disk: " + running->obstacle));
            }
            return;
        }
        if (running->session) {
            begin_ticking(*running);
        } else {
            refuse_waiting(*running);
            erase(*running);
        }
        run_waiting_jobs(*running);
    });
}

void Host::begin_ticking(Running& running) {
    const bool is_first = running.status.tick_rate == 0;
    running.status = running.session->status();
    running.lineage = running.session->lineage();
    running.clock = TickClock(running.status.tick_rate, now_);
    running.reviewed = now_;
    running.lost_when_reviewed = {};
    running.lost_files = 0;
    if (is_first) {
        const std::vector<std::filesystem::path>& files = running.status.log.files;
        const std::string log = files.empty() ? "" : ", with its log in " + files.back().string();
        journal_(Severity::kInfo,
                 about_session("session_started", running.status.name,
                               "has started at tick " + std::to_string(running.status.tick) + content::printable(log)));
    }
}

void Host::run_waiting_jobs(Running& running) {
    running.busy_since.reset();
    run_client_jobs(running);
    for (const Visit& job : std::exchange(running.waiting, {})) {
        job(running.session.get());
    }
}

void Host::run_client_jobs(Running& running) {
    for (const auto& job : std::exchange(running.waiting_clients, {})) {
        if (running.session) {
            job(*running.session);
        }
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
    if (std::exchange(running.lost_files, running.status.log.lost_files) != running.status.log.lost_files) {
        journal_(Severity::kError,
                 about_session("log_failed", name, "has had its log deleted or moved away, and begins another"));
    }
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
    const auto running = std::make_shared<Running>(Running{.context = session->context(), .clock = {1, now_}});
    running->session = std::move(session);
    sessions_.emplace(running->context->name, running);
    begin_ticking(*running);
}

void Host::resume(std::shared_ptr<SessionContext> context) {
    // At random, since a count would have to be stored, and a full disk would then give the same epoch twice.
    const auto epoch = static_cast<std::uint32_t>(protocol::random_id());
    const SessionStatus status{.name = context->name, .is_resuming = true};
    const auto running = std::make_shared<Running>(
        Running{.context = std::move(context), .clock = {1, now_}, .lineage = {.epoch = epoch}, .status = status});
    sessions_.emplace(status.name, running);
    find_successor(running, false);
}

void Host::visit(const std::string& name, Visit job) {
    if (!has(name)) {
        return job(nullptr);
    }
    // Held here, since the job may remove it.
    const SharedRunning running = sessions_.at(name);
    if (running->busy_since) {
        running->waiting.push_back(std::move(job));
    } else {
        job(running->session.get());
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

std::shared_ptr<SessionContext> Host::abandon(const std::string& name, bool tells_clients) {
    if (!has(name)) {
        return nullptr;
    }
    const SharedRunning running = sessions_.at(name);
    running->context->watchdog.cancel();
    // Their streams are the stuck thread's, so they cannot be given a reason.
    for (const MemberId member : tells_clients ? connected_to(*running) : std::vector<MemberId>{}) {
        disconnect(member);
    }
    erase(*running);
    for (const Visit& job : std::exchange(running->waiting, {})) {
        job(nullptr);
    }
    ++stuck_threads_;
    if (!running->busy_since || running->retry_at) {
        discard(running);
    }
    return running->context;
}

void Host::erase(Running& running) {
    const SessionStatus& last = running.status;
    journal_(Severity::kInfo,
             about_session("session_stopped", last.name, "has stopped at tick " + std::to_string(last.tick)));
    for (const MemberId member : connected_to(running)) {
        forget(member);
    }
    running.followers.clear();
    running.context->events->close();
    sessions_.erase(last.name);
}

HostStatus Host::status() const {
    HostStatus status{{}, netcode_.refusals(), connection_count(), sent_, received_, failures_, stuck_threads_};
    for (const auto& [name, running] : sessions_) {
        // It is kept, or an answer during the next tick would be older than this one.
        if (!running->busy_since) {
            running->status = running->session->status();
        }
        SessionStatus& session = status.sessions.emplace_back(running->status);
        session.seconds_lost = protocol::in_seconds(running->clock.time_lost());
        session.seconds_busy = protocol::in_seconds(now_ - running->busy_since.value_or(now_));
        session.load = running->load;
        session.failures = running->failures;
    }
    return status;
}

}  // namespace crumple::server
