#pragma once

#include <map>
#include <set>
#include <utility>

#include "content/scene/load_scene.h"
#include "protocol/replication/feed.h"
#include "protocol/replication/ticket.h"
#include "server/match/match_commands.h"
#include "server/recovery/session_store.h"
#include "server/sessions/break_governor.h"
#include "server/sessions/session_context.h"
#include "server/sessions/session_status.h"

namespace crumple::server {

/// For SessionSettings::memory_bytes, where there is no other session to protect.
inline constexpr std::size_t kAloneInProcess = SIZE_MAX;

struct SessionSettings {
    /// It borrows threads only while cores are spare, and gains little from more than these.
    sim::Execution execution{.threads = 8};
    /// What each client may be sent over any 15 s, with IP and UDP headers.
    double client_kbps = 124;
    protocol::Duration seat_hold = std::chrono::seconds(60);
    std::size_t max_spectators = 64;
    /// In metres. See MotionEncoder.
    double interest_radius = protocol::MotionEncoder::kDefaultInterestRadius;
    RuleBook rule_book;
    /// See Watchdog.
    std::size_t memory_bytes = 750'000'000;
    /// The cores that a player is expected to cost at 60 ticks a second. A full derby takes 4.6 ms a tick for 16.
    double seat_load = 0.017;

    /// However many seats it has, a session has only the one thread.
    double expected_load(std::size_t seats, int tick_rate) const {
        return std::min(static_cast<double>(seats) * seat_load * tick_rate / 60, 1.0);
    }
};

struct SessionStart {
    std::shared_ptr<SessionContext> context;
    /// At any tick. The context's watchdog watches it.
    sim::World world;
    SessionPlan plan;
    protocol::LookSet looks;
    protocol::Lineage lineage;
    /// From the scene before, or from the log.
    Carried carried;
    LoadScene load_scene = [](const std::string&) -> std::shared_ptr<const content::LoadedScene> {
        throw InputError("this session cannot change its scene");
    };
};

/// One match, its log and its clients. It shares nothing with other sessions, and has no socket or clock of its own.
class Session {
public:
    static constexpr std::size_t kMaxQueuedCommands = 1024;

    struct Member {
        protocol::Feed feed;
        protocol::Ticket ticket;
        /// Its connection has timed out, and its place waits for it to resume.
        bool absent = false;
        /// Its credential for resuming does not name the seat that it has.
        bool needs_credential = true;

        bool is_seated() const { return feed.seat() != sim::EntityId::kNone; }
    };
    using Members = std::map<protocol::MemberId, Member>;

    /// Both throw InputError if the scene or its rules cannot run, or the log cannot be created.
    Session(SessionStart start, const RecorderOptions& log, const SessionSettings& settings);
    Session(std::string name, const sim::Scene& scene, const RecorderOptions& log, const SessionSettings& settings,
            const protocol::LookSet& looks = {}, const protocol::Lineage& lineage = {});

    /// Seats a newcomer, or a client of another epoch. One for whom there is no room is dismissed, with the reason.
    void admit(const protocol::Claim& claim, std::string token_data, protocol::Link::SendPacket send,
               protocol::Time now);
    /// Gives one to each client that is new or has another seat.
    void offer_credentials(const std::function<protocol::Resumption(const protocol::Claim&)>& make);
    /// Whether the claim leads to a member, or to a place from another epoch that has yet to be taken up.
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
    /// For a session that will take no further step. They keep their seats.
    Members take_members();

    /// The admin's, for the next step. Returns false if too many are waiting. The looks are those of a type that it
    /// adds.
    bool submit(sim::Command command, const protocol::LookSet& looks = {},
                const std::optional<PlayerView>& view = std::nullopt);
    /// The same. Throws InputError if one cannot be done.
    bool submit(const CommandBatch& batch);
    /// Whether every client is sent the solver's contacts, for a debug view.
    void show_contacts(bool shown) { broadcast_.show_contacts(shown); }
    /// `lateness` is how long ago the tick was due.
    void step(protocol::Time now, protocol::Duration lateness = {});
    /// Steps on until the rules have answered every event, so that a stop loses none of their commands.
    void settle();

    /// Tells the clients why.
    void end(const std::string& reason);
    /// In place of those that it has, until it is next resumed. Throws InputError, and then keeps those.
    void reload_rules(const content::RulesChoice& rules);

    /// It wants no further step: it has ended, or has a next scene.
    bool is_over() const { return match_.is_over(); }
    std::shared_ptr<const content::LoadedScene> next_scene() const { return match_.next_scene(); }
    /// Nobody watches it and nothing in it moves, so its ticks need not be punctual.
    bool is_idle() const;
    void set_clock_speed(double speed);
    void set_draining() { match_.set_draining(); }

    /// The future is ready once every tick so far is in the log's file.
    std::future<void> flush_log() { return recorder_->flush(); }
    /// With a last snapshot. It does not wait for the disk.
    void end_log() { recorder_->end(world()); }
    /// Ends the log and waits for the disk. Returns the final status.
    SessionStatus close();

    const std::string& name() const { return context_->name; }
    const std::shared_ptr<SessionContext>& context() const { return context_; }
    const protocol::Lineage& lineage() const { return lineage_; }
    Match& match() { return match_; }
    const sim::World& world() const { return match_.world(); }
    const Seats& seats() const { return match_.seats(); }
    Carried carried() const { return match_.carried(now_); }
    const RecorderOptions& log_options() const { return log_options_; }
    SessionStatus status() const;

private:
    /// Times a step's stages, and breaks it off between two of them if nobody waits for it any more.
    struct Stages final : sim::StageObserver {
        explicit Stages(const Watchdog& session_watchdog) : watchdog(session_watchdog) {}
        void begin(sim::TickStage stage) override {
            watchdog.throw_if_cancelled();
            timer.begin(stage);
        }
        void end_step() override { timer.end_step(); }
        void begin_shared_work() override { watchdog.throw_if_cancelled(); }

        const Watchdog& watchdog;
        StageTimer timer;
    };

    /// Steps and records it.
    void step_world(protocol::Time now, protocol::Duration lateness);
    /// Of what the last step has added to the world.
    void check_growth();
    /// Does what the match asks of its players' connections.
    void pass_on_notices();
    void count_events();
    void expire_absent(protocol::Time now);
    void retire_dismissed(protocol::Time now);
    std::size_t spectators() const;

    /// First, since the world refers to its watchdog.
    std::shared_ptr<SessionContext> context_;
    SessionSettings settings_;
    protocol::Lineage lineage_;
    Stages stages_;
    std::string rules_name_;
    /// Before the recorder, so that rules which cannot be made leave no log.
    Match match_;
    sim::Tick first_tick_;
    protocol::Broadcast broadcast_;
    RecorderOptions log_options_;
    std::shared_ptr<Recorder> recorder_;
    Members members_;
    Members dismissed_;
    /// Those of other epochs who have come back. Each may do so once.
    std::set<protocol::MemberId> returned_;
    SessionTotals totals_;
    BreakGovernor governor_{world().settings().tick_rate};
    std::size_t first_bodies_;
    std::size_t measured_assets_;
    WorldGrowth growth_;
    /// Of the last step.
    protocol::Time now_;
    sim::Tick last_watched_;
};

}  // namespace crumple::server
