#include "server/sessions/host.h"

#include "content/text/text.h"

namespace crumple::server {
namespace {

using protocol::Address;
using protocol::Time;

/// For handshakes and keep-alives, when no tick comes sooner.
constexpr protocol::Duration kLongestSleep = std::chrono::milliseconds(25);

void count(Traffic& traffic, const Address& peer, protocol::ByteView datagram) {
    ++traffic.datagrams;
    traffic.bytes += datagram.size() + peer.header_bytes();
}

}  // namespace

Host::Host(const protocol::NetcodeServerSettings& settings, protocol::SendDatagram send, Journal journal, Time now)
    : journal_(std::move(journal)),
      now_(now),
      netcode_(
          settings,
          [this, send = std::move(send)](const Address& to, protocol::ByteView datagram) {
              count(sent_, to, datagram);
              send(to, datagram);
          },
          *this) {
    netcode_.update(now, settings.started);
}

void Host::receive(const Address& from, protocol::ByteView datagram, Time now) {
    now_ = now;
    count(received_, from, datagram);
    netcode_.receive(from, datagram);
}

Time Host::update(Time now, protocol::UnixSeconds unix_now) {
    now_ = now;
    netcode_.update(now, unix_now);
    Time next = now + kLongestSleep;
    std::vector<std::string> failed;
    for (auto& [name, running] : sessions_) {
        try {
            if (running.clock.take(now)) {
                running.session->step(now);
                adopt_dismissed(running.session->take_dismissed());
                report_on_log(running);
            }
        } catch (const std::exception& error) {
            journal_(Severity::kError, "session " + name + " failed: " + content::printable(error.what()));
            failed.push_back(name);
        }
        next = std::min(next, running.clock.next());
    }
    for (const std::string& name : failed) {
        remove(name, "the session has failed");
    }
    for (auto client = leaving_.begin(); client != leaving_.end();) {
        if (client->second.feed.finish(now)) {
            netcode_.disconnect(client->first);
            client = leaving_.erase(client);
        } else {
            ++client;
        }
    }
    return next;
}

void Host::add(std::unique_ptr<Session> session) {
    const std::string name = session->name();
    const TickClock clock(session->world().settings().tick_rate, now_);
    journal_(Severity::kInfo, "session " + name + " has started, with its log in " +
                                  content::printable(session->status().log.files.back().string()));
    sessions_.emplace(name, Running{std::move(session), clock});
}

Session* Host::find(const std::string& name) {
    const auto found = sessions_.find(name);
    return found == sessions_.end() ? nullptr : found->second.session.get();
}

std::unique_ptr<Session> Host::remove(const std::string& name, const std::string& reason) {
    auto node = sessions_.extract(name);
    if (!node) {
        return nullptr;
    }
    std::unique_ptr<Session> session = std::move(node.mapped().session);
    session->dismiss_all(reason, now_);
    adopt_dismissed(session->take_dismissed());
    journal_(Severity::kInfo, "session " + name + " has ended at tick " + std::to_string(session->world().tick()));
    return session;
}

HostStatus Host::status() const {
    HostStatus status{
        .refusals = netcode_.refusals(), .connections = connection_count(), .sent = sent_, .received = received_};
    for (const auto& [name, running] : sessions_) {
        status.sessions.push_back(running.session->status());
        status.sessions.back().seconds_lost = protocol::in_seconds(running.clock.time_lost());
    }
    return status;
}

void Host::on_connect(const Address& client, std::uint64_t /*client_id*/, const protocol::UserData& data) {
    const auto send = [this, client](protocol::ByteView packet) { netcode_.send_payload(client, packet); };
    const auto ticket = protocol::read_ticket(data);
    if (Session* session = ticket ? find(ticket->session) : nullptr) {
        journal_(Severity::kInfo, to_string(client) + " has connected to session " + ticket->session);
        session_of_[client] = session;
        session->admit(client, *ticket, send, now_);
        adopt_dismissed(session->take_dismissed());
        return;
    }
    protocol::Feed feed(sim::EntityId::kNone, 0, send, now_);
    feed.dismiss(ticket ? "there is no session named " + ticket->session : "the token's user data is not a ticket",
                 now_);
    Session::Members refused;
    refused.emplace(client, Session::Member{std::move(feed)});
    adopt_dismissed(std::move(refused));
}

void Host::on_payload(const Address& client, protocol::ByteView payload) {
    if (const auto member = session_of_.find(client); member != session_of_.end()) {
        member->second->receive(client, payload, now_);
    } else {
        leaving_.at(client).feed.receive(payload, now_);
    }
}

void Host::on_disconnect(const Address& client) {
    if (const auto node = session_of_.extract(client)) {
        journal_(Severity::kInfo, to_string(client) + " has left session " + node.mapped()->name());
        node.mapped()->drop(client, now_);
    }
    leaving_.erase(client);
}

void Host::report_on_log(Running& running) {
    const sim::World& world = running.session->world();
    if (world.tick() % world.settings().tick_rate != 0) {
        return;
    }
    const std::string error = running.session->status().log.error;
    if (std::exchange(running.log_error, error) != error) {
        const std::string subject = "the log of session " + running.session->name();
        journal_(error.empty() ? Severity::kInfo : Severity::kError,
                 subject + (error.empty() ? " is being written again" : " has failed: " + content::printable(error)));
    }
}

void Host::adopt_dismissed(Session::Members dismissed) {
    for (const auto& [client, member] : dismissed) {
        journal_(Severity::kInfo, to_string(client) + " is dismissed: " + content::printable(member.feed.dismissal()));
        session_of_.erase(client);
    }
    leaving_.merge(dismissed);
}

}  // namespace crumple::server
