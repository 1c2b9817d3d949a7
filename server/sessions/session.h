#pragma once

#include <map>

#include "protocol/replication/feed.h"
#include "protocol/replication/ticket.h"
#include "server/sessions/seats.h"
#include "server/sessions/session_status.h"

namespace crumple::server {

struct SessionSettings {
    sim::Execution execution;
    /// What each client may be sent over any 15 s, with IP and UDP headers.
    double client_kbps = 124;
    protocol::Duration seat_hold = std::chrono::seconds(60);
    std::size_t max_spectators = 64;
};

/// One world, its log and its clients. It shares nothing with other sessions, and has no socket or clock of its own.
class Session {
public:
    static constexpr std::size_t kMaxQueuedCommands = 1024;

    struct Member {
        protocol::Feed feed;
        std::string player;
    };
    using Members = std::map<protocol::Address, Member>;

    /// Throws InputError if the scene cannot run or the log cannot be created.
    Session(std::string name, const sim::Scene& scene, const RecorderOptions& log, const SessionSettings& settings,
            const protocol::LookSet& looks = {});

    /// A client for whom there is no room is dismissed, with the reason.
    void admit(const protocol::Address& address, const protocol::Ticket& ticket, protocol::Link::SendPacket send,
               protocol::Time now);
    void receive(const protocol::Address& address, protocol::ByteView packet, protocol::Time now);
    void drop(const protocol::Address& address, protocol::Time now);
    void dismiss_all(const std::string& reason, protocol::Time now);
    /// The clients that are no longer the session's, and have only their farewell to wait for.
    Members take_dismissed();

    /// For the next step. Returns false if too many are waiting.
    /// The looks are those of a type that it adds.
    bool submit(sim::Command command, const protocol::LookSet& looks = {});
    void step(protocol::Time now);

    /// The future is ready once every tick so far is in the log's file.
    std::future<void> flush_log() { return recorder_.flush(); }
    /// Ends the log and waits for the disk. Returns the final status.
    SessionStatus close();

    const std::string& name() const { return name_; }
    const sim::World& world() const { return world_; }
    SessionStatus status() const;

private:
    std::vector<sim::Command> gather_commands(protocol::Time now);
    void count_events();
    void retire_dismissed(protocol::Time now);
    void vacate(const Member& member, protocol::Time now);
    std::size_t spectators() const;

    std::string name_;
    SessionSettings settings_;
    sim::World world_;
    protocol::Broadcast broadcast_;
    Recorder recorder_;
    Seats seats_;
    std::vector<sim::TimedCommand> script_;
    std::size_t script_done_ = 0;
    std::vector<sim::Command> submitted_;
    Members members_;
    Members dismissed_;
    SessionTotals totals_;
};

}  // namespace crumple::server
