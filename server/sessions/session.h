#pragma once

#include <map>
#include <set>

#include "protocol/replication/feed.h"
#include "protocol/replication/ticket.h"
#include "server/sessions/past_poses.h"
#include "server/sessions/seats.h"
#include "server/sessions/session_status.h"

namespace crumple::server {

struct SessionSettings {
    sim::Execution execution;
    /// What each client may be sent over any 15 s, with IP and UDP headers.
    double client_kbps = 124;
    protocol::Duration seat_hold = std::chrono::seconds(60);
    std::size_t max_spectators = 64;
    /// In metres. See MotionEncoder.
    double interest_radius = protocol::MotionEncoder::kDefaultInterestRadius;
};

/// Asks for a ray to meet the world as a player saw it.
struct PlayerView {
    sim::EntityId seat = sim::EntityId::kNone;
    /// By default, what the player was looking at when they decided on the coming tick's input.
    std::optional<double> tick;
};

/// One world, its log and its clients. It shares nothing with other sessions, and has no socket or clock of its own.
class Session {
public:
    static constexpr std::size_t kMaxQueuedCommands = 1024;

    struct Member {
        protocol::Feed feed;
        std::string player;
        /// Its connection has timed out, and its place waits for it to resume.
        bool absent = false;
    };
    using Members = std::map<protocol::MemberId, Member>;

    /// Throws InputError if the scene cannot run or the log cannot be created.
    Session(std::string name, const sim::Scene& scene, const RecorderOptions& log, const SessionSettings& settings,
            const protocol::LookSet& looks = {}, const protocol::Lineage& lineage = {});

    /// Seats a newcomer, or a client of an earlier epoch. One for whom there is no room is dismissed, with the reason.
    protocol::Feed& admit(const protocol::Claim& claim, protocol::Link::SendPacket send, protocol::Time now);
    /// Whether the claim leads to a member, or to a place from an earlier epoch that has yet to be taken up.
    bool honours(const protocol::Claim& claim) const;
    /// Returns false if there is no such member.
    bool resume(protocol::MemberId member, protocol::Time now);
    void receive(protocol::MemberId member, protocol::ByteView packet, protocol::Time now);
    void mark_absent(protocol::MemberId member);
    void drop(protocol::MemberId member, protocol::Time now);
    /// For how long a silent client can resume: the seat hold, kept within 15 s to 4 minutes.
    std::chrono::seconds resume_window() const;
    void dismiss_all(const std::string& reason, protocol::Time now);
    /// The clients that are no longer the session's, and have only their farewell to wait for.
    Members take_dismissed();

    /// For the next step. Returns false if too many are waiting.
    /// The looks are those of a type that it adds.
    bool submit(sim::Command command, const protocol::LookSet& looks = {},
                const std::optional<PlayerView>& view = std::nullopt);
    /// Whether every client is sent the solver's contacts, for a debug view.
    void show_contacts(bool shown) { broadcast_.show_contacts(shown); }
    void step(protocol::Time now);

    /// The future is ready once every tick so far is in the log's file.
    std::future<void> flush_log() { return recorder_.flush(); }
    /// Ends the log and waits for the disk. Returns the final status.
    SessionStatus close();

    const std::string& name() const { return name_; }
    const protocol::Lineage& lineage() const { return lineage_; }
    const sim::World& world() const { return world_; }
    SessionStatus status() const;

private:
    std::vector<sim::Command> gather_commands(protocol::Time now);
    double tick_seen_from(sim::EntityId seat) const;
    void count_events();
    void expire_absent(protocol::Time now);
    void retire_dismissed(protocol::Time now);
    void vacate(const Member& member, protocol::Time now);
    std::size_t spectators() const;

    std::string name_;
    SessionSettings settings_;
    protocol::Lineage lineage_;
    sim::World world_;
    sim::Tick first_tick_;
    PastPoses past_;
    protocol::Broadcast broadcast_;
    Recorder recorder_;
    Seats seats_;
    std::vector<sim::TimedCommand> script_;
    std::size_t script_done_ = 0;
    std::vector<std::pair<sim::Command, std::optional<PlayerView>>> submitted_;
    Members members_;
    Members dismissed_;
    /// Those of earlier epochs who have come back. Each may do so once.
    std::set<protocol::MemberId> returned_;
    SessionTotals totals_;
};

}  // namespace crumple::server
