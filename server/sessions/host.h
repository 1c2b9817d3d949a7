#pragma once

#include <memory>

#include "protocol/transport/netcode_server.h"
#include "server/sessions/journal.h"
#include "server/sessions/session.h"
#include "server/sessions/tick_clock.h"

namespace crumple::server {

struct Traffic {
    std::uint64_t datagrams = 0;
    /// With IP and UDP headers.
    std::uint64_t bytes = 0;
};

struct HostStatus {
    /// In order of name.
    std::vector<SessionStatus> sessions;
    protocol::RefusalCounts refusals{};
    std::size_t connections = 0;
    Traffic sent;
    Traffic received;
};

/// All of a server but its sockets and its clock: one UDP address's connections, and the sessions that they lead to.
class Host : private protocol::NetcodeServer::Listener {
public:
    Host(const protocol::NetcodeServerSettings& settings, protocol::SendDatagram send, Journal journal,
         protocol::Time now);
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;

    void receive(const protocol::Address& from, protocol::ByteView datagram, protocol::Time now);
    /// Runs at most one tick of each session, so that datagrams are read between ticks. Returns when to call it again.
    protocol::Time update(protocol::Time now, protocol::UnixSeconds unix_now);

    /// Its name must not be in use.
    void add(std::unique_ptr<Session> session);
    /// Null if there is none of that name.
    Session* find(const std::string& name);
    /// Dismisses its clients and hands it over, so that its log can be closed without holding up the others' ticks.
    std::unique_ptr<Session> remove(const std::string& name, const std::string& reason);

    std::size_t session_count() const { return sessions_.size(); }
    std::size_t connection_count() const { return netcode_.client_count(); }
    HostStatus status() const;

private:
    struct Running {
        std::unique_ptr<Session> session;
        TickClock clock;
        std::string log_error;
    };

    struct Peer {
        protocol::MemberId member{};
        /// Null once it is leaving.
        Session* session = nullptr;
    };

    void on_connect(const protocol::Address& client, std::uint64_t client_id, const protocol::UserData& data) override;
    void on_payload(const protocol::Address& client, protocol::ByteView payload) override;
    void on_disconnect(const protocol::Address& client) override;
    void on_timeout(const protocol::Address& client) override;
    std::optional<std::uint32_t> epoch_to_resume(const protocol::UserData& data) override;
    /// Evicts any other connection that the member has.
    void attach(const protocol::Address& client, const Peer& peer);
    Peer detach(const protocol::Address& client);
    void admit(const protocol::Address& client, Session& session, protocol::Claim claim);
    void turn_away(const protocol::Address& client, const std::string& reason);
    protocol::Link::SendPacket sender_to(protocol::MemberId member);
    /// Once a second, says whether the log has failed or recovered.
    void report_on_log(Running& running);
    void adopt_dismissed(Session::Members dismissed);

    Journal journal_;
    protocol::Time now_;
    Traffic sent_;
    Traffic received_;
    protocol::NetcodeServer netcode_;
    std::map<std::string, Running> sessions_;
    /// Each connection is in both of these.
    std::map<protocol::Address, Peer> peers_;
    std::map<protocol::MemberId, protocol::Address> addresses_;
    Session::Members leaving_;
};

}  // namespace crumple::server
