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
            if (const auto address = addresses_.find(client->first); address != addresses_.end()) {
                netcode_.disconnect(address->second);
                detach(Address(address->second));
            }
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
    if (const auto claim = protocol::read_claim(data)) {
        if (!epoch_to_resume(data)) {
            // Its place went during the handshake. It is in the middle of another stream, and could read no farewell.
            return netcode_.disconnect(client);
        }
        Session& session = *find(claim->ticket.session);
        journal_(Severity::kInfo, to_string(client) + " has resumed in session " + session.name());
        return session.resume(claim->member, now_) ? attach(client, {claim->member, &session})
                                                   : admit(client, session, *claim);
    }
    const auto ticket = protocol::read_ticket(data);
    Session* session = ticket ? find(ticket->session) : nullptr;
    if (session == nullptr) {
        return turn_away(
            client, ticket ? "there is no session named " + ticket->session : "the token's user data is not a ticket");
    }
    journal_(Severity::kInfo, to_string(client) + " has connected to session " + ticket->session);
    admit(client, *session, {*ticket, session->lineage(), protocol::MemberId{protocol::random_id()}});
}

void Host::on_payload(const Address& client, protocol::ByteView payload) {
    if (const Peer& peer = peers_.at(client); peer.session != nullptr) {
        peer.session->receive(peer.member, payload, now_);
    } else {
        leaving_.at(peer.member).feed.receive(payload, now_);
    }
}

void Host::on_disconnect(const Address& client) {
    const Peer peer = detach(client);
    if (peer.session != nullptr) {
        journal_(Severity::kInfo, to_string(client) + " has left session " + peer.session->name());
        peer.session->drop(peer.member, now_);
    }
    leaving_.erase(peer.member);
}

void Host::on_timeout(const Address& client) {
    const Peer peer = detach(client);
    if (peer.session != nullptr) {
        journal_(Severity::kInfo, to_string(client) + " has fallen silent in session " + peer.session->name());
        peer.session->mark_absent(peer.member);
    }
    leaving_.erase(peer.member);
}

std::optional<std::uint32_t> Host::epoch_to_resume(const protocol::UserData& data) {
    const auto claim = protocol::read_claim(data);
    const Session* session = claim ? find(claim->ticket.session) : nullptr;
    return session != nullptr && session->honours(*claim) ? std::optional(session->lineage().epoch) : std::nullopt;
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
    const Peer peer = peers_.at(client);
    addresses_.erase(peer.member);
    peers_.erase(client);
    return peer;
}

void Host::admit(const Address& client, Session& session, protocol::Claim claim) {
    attach(client, {claim.member, &session});
    protocol::Feed& feed = session.admit(claim, sender_to(claim.member), now_);
    claim.lineage = session.lineage();
    claim.seat =
        feed.seat() == sim::EntityId::kNone ? std::nullopt : std::optional(static_cast<std::uint32_t>(feed.seat()));
    protocol::ResumeCredential credential = netcode_.credential_for(write_claim(claim));
    feed.offer({credential.key, std::move(credential.sealed), claim.lineage.epoch,
                static_cast<std::uint32_t>(session.resume_window().count())});
    adopt_dismissed(session.take_dismissed());
}

void Host::turn_away(const Address& client, const std::string& reason) {
    const protocol::MemberId member{protocol::random_id()};
    attach(client, {member});
    protocol::Feed feed({}, sender_to(member), now_);
    feed.dismiss(reason, now_);
    Session::Members refused;
    refused.emplace(member, Session::Member{std::move(feed)});
    adopt_dismissed(std::move(refused));
}

protocol::Link::SendPacket Host::sender_to(protocol::MemberId member) {
    return [this, member](protocol::ByteView packet) {
        if (const auto address = addresses_.find(member); address != addresses_.end()) {
            netcode_.send_payload(address->second, packet);
        }
    };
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
    for (const auto& [id, member] : dismissed) {
        if (const auto address = addresses_.find(id); address != addresses_.end()) {
            journal_(Severity::kInfo,
                     to_string(address->second) + " is dismissed: " + content::printable(member.feed.dismissal()));
            peers_.at(address->second).session = nullptr;
        }
    }
    leaving_.merge(dismissed);
}

}  // namespace crumple::server
