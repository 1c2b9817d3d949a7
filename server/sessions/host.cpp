#include "server/sessions/host.h"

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
        return turn_away(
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
            return hang_up(claim.member);
        }
        if (!session.resume(claim.member, now_)) {
            const std::string spare(is_new ? data.end() - protocol::Ticket::kSpareBytes : data.end(), data.end());
            session.admit(claim, spare, sender_to(claim.member), now_);
            tend_clients(session);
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
    const bool may = running.away_since ? claim->lineage.id == running.lineage.id : running.session->honours(*claim);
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

void Host::hang_up(MemberId member) {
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

void Host::turn_away(const Address& client, const std::string& reason) {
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

void Host::tend_clients(Session& session) {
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
            hang_up(entry.first);
        }
        return is_done;
    });
}

}  // namespace crumple::server
