#pragma once

#include <memory>
#include <mutex>

#include "protocol/transport/netcode_server.h"
#include "server/platform/journal.h"
#include "server/sessions/session_factory.h"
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
    std::uint64_t failures = 0;
    /// Threads that are still at work for sessions that have been abandoned.
    std::size_t stuck_threads = 0;

    /// In cores. See SessionStatus.
    double reserved_load() const;
    /// False if there are sessions, and every one is stuck. One that is resuming is not, however long that takes.
    bool is_ticking() const;
};

struct HostHooks {
    /// Runs `work` on a thread that does nothing else meanwhile, then `done` and `Host::update` on the host's.
    /// Without it, sessions tick on the host's thread.
    std::function<void(std::function<void()> work, std::function<void()> done)> offload;
    /// See SessionFactory::succeed.
    std::function<Successor(Succession)> succeed;
};

/// All of a server but its sockets, threads and clock: one UDP address's connections, and the sessions that they lead
/// to. A session is busy while it ticks, and whatever comes for it then waits until it is done. So only one thread at a
/// time touches it, and a slow one holds up no other.
class Host : private protocol::NetcodeServer::Listener {
public:
    /// The session is null if it has gone.
    using Visit = std::function<void(Session* session)>;

    Host(const protocol::NetcodeServerSettings& settings, protocol::SendDatagram send, Journal journal,
         protocol::Time now, HostHooks hooks = {});
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;

    void receive(const protocol::Address& from, protocol::ByteView datagram, protocol::Time now);
    /// Starts the ticks that are due. Returns when to call it again.
    protocol::Time update(protocol::Time now, protocol::UnixSeconds unix_now);

    /// Its name must not be in use.
    void add(std::unique_ptr<Session> session);
    /// The same for one that is stored. It is busy until it has been resumed, and its clients wait for it.
    void resume(std::shared_ptr<SessionContext> context);
    bool has(const std::string& name) const { return sessions_.contains(name); }
    /// At once, or when the session is no longer busy.
    void visit(const std::string& name, Visit job);
    /// Null if there is none of that name, or it is busy.
    Session* find(const std::string& name);
    /// Hands over a session that is not busy, so that its log can be closed without holding up the others.
    /// Its clients are told the reason. With none they hear nothing, and try to resume as after a crash.
    std::unique_ptr<Session> remove(const std::string& name, const std::optional<std::string>& reason);
    /// Removes a session even if it is busy. Its work is broken off where it can be, and is never waited for.
    /// Returns null if there is none of that name.
    std::shared_ptr<SessionContext> abandon(const std::string& name, bool tells_clients);
    /// From now on, the rules of every session are told that the server is draining.
    void drain() { draining_ = true; }

    bool has_client(const protocol::Address& address) const { return netcode_.has_client(address); }
    std::size_t connection_count() const { return netcode_.client_count(); }
    HostStatus status() const;

private:
    /// A client of a world that has gone. It is sent what it is still owed, and only then led into the next epoch.
    struct Follower {
        protocol::Feed feed;
        std::uint32_t epoch = 0;
        protocol::Time deadline;
    };

    struct Running {
        std::shared_ptr<SessionContext> context;
        std::unique_ptr<Session> session;
        TickClock clock;
        // What must be known of it while it is busy.
        protocol::Lineage lineage;
        SessionStatus status;
        std::optional<protocol::Time> busy_since;
        std::vector<Visit> waiting;
        /// What has come from its clients, which is for the world of this epoch alone.
        std::vector<std::function<void(Session&)>> waiting_clients;
        std::map<protocol::MemberId, Follower> followers;
        /// When to ask again for a session that the disk has kept from resuming. It is busy meanwhile.
        std::optional<protocol::Time> retry_at;
        // These three are written by the thread that works for it.
        std::optional<std::string> failure;
        std::uint64_t failures = 0;
        std::string obstacle;
        double tick_processor_seconds = 0;

        double load = 0;
        std::string log_error;
        std::uint64_t lost_files = 0;
        protocol::Time reviewed;
        protocol::Duration lost_when_reviewed{};
    };
    using SharedRunning = std::shared_ptr<Running>;

    struct Peer {
        protocol::MemberId member{};
        /// Null once it is leaving.
        SharedRunning running;
    };

    // Connections.
    void on_connect(const protocol::Address& client, std::uint64_t client_id, const protocol::UserData& data) override;
    void on_payload(const protocol::Address& client, protocol::ByteView payload) override;
    void on_disconnect(const protocol::Address& client) override;
    void on_timeout(const protocol::Address& client) override;
    void on_move(const protocol::Address& from, const protocol::Address& to) override;
    std::optional<std::uint32_t> epoch_to_resume(const protocol::UserData& data) override;
    static void visit_for(const Peer& peer, std::function<void(Session&)> job);
    /// Evicts any other connection that the member has.
    void attach(const protocol::Address& client, const Peer& peer);
    Peer detach(const protocol::Address& client);
    void disconnect(protocol::MemberId member);
    /// Without a word to the client, which then asks to resume.
    void forget(protocol::MemberId member);
    std::vector<protocol::MemberId> connected_to(const Running& running) const;
    /// Those who have connected to a session that then did not come.
    void refuse_waiting(const Running& running);
    void lead_followers(Running& running);
    void refuse(const protocol::Address& client, const std::string& reason);
    protocol::Link::SendPacket sender_to(protocol::MemberId member);
    void send_outbox();
    /// Takes over the clients that the session has dismissed, and gives the others the credentials that they lack.
    void update_clients(Session& session);
    void adopt_dismissed(Session::Members dismissed);
    void finish_leaving();

    // Sessions.
    static protocol::Time due_time(const Running& running, bool may_batch);
    /// `done` is left out if the session is abandoned meanwhile.
    void run_on_worker(const SharedRunning& running, std::function<void()> work, std::function<void()> done);
    void start_ticks(const SharedRunning& running);
    void finish_ticks(const SharedRunning& running, int ticks);
    void replace(const SharedRunning& running);
    void find_successor(const SharedRunning& running, bool has_failed);
    void begin_ticking(Running& running);
    /// Destroys an abandoned session's world, which is too slow for the host's thread.
    void discard(const SharedRunning& running);
    static void run_waiting_jobs(Running& running);
    static void run_client_jobs(Running& running);
    void erase(Running& running);
    /// Once a second: how its clock keeps up, and whether its log has failed or recovered.
    void review(Running& running);

    Journal journal_;
    HostHooks hooks_;
    protocol::Time now_;
    protocol::Time next_upkeep_;
    Traffic sent_;
    Traffic received_;
    std::uint64_t failures_ = 0;
    std::size_t stuck_threads_ = 0;
    bool draining_ = false;
    /// Sessions leave their packets here, from any thread.
    std::mutex outbox_mutex_;
    std::vector<std::pair<protocol::MemberId, protocol::Bytes>> outbox_;
    protocol::NetcodeServer netcode_;
    std::map<std::string, SharedRunning> sessions_;
    /// Each connection is in both of these.
    std::map<protocol::Address, Peer> peers_;
    std::map<protocol::MemberId, protocol::Address> addresses_;
    Session::Members leaving_;
};

}  // namespace crumple::server
