#pragma once

#include <map>
#include <set>
#include <utility>

#include "content/scene/load_scene.h"
#include "protocol/replication/feed.h"
#include "protocol/replication/ticket.h"
#include "server/recovery/session_store.h"
#include "server/rules/event_dispatcher.h"
#include "server/sessions/break_governor.h"
#include "server/sessions/past_poses.h"
#include "server/sessions/seats.h"
#include "server/sessions/session_context.h"
#include "server/sessions/session_status.h"

namespace crumple::server {

/// By a name that may come from the network. Throws InputError.
using LoadScene = std::function<std::shared_ptr<const content::LoadedScene>(const std::string& name)>;

/// For SessionSettings::memory_bytes, where there is no other session to protect.
inline constexpr std::size_t kAloneInProcess = SIZE_MAX;

struct SessionSettings {
    sim::Execution execution;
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
    /// From the scene before.
    std::vector<Seats::Holder> holders;
    LoadScene load_scene = [](const std::string&) -> std::shared_ptr<const content::LoadedScene> {
        throw InputError("this session cannot change its scene");
    };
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
    Members take_members() { return std::exchange(members_, {}); }

    /// For the next step. Returns false if too many are waiting.
    /// The looks are those of a type that it adds.
    bool submit(sim::Command command, const protocol::LookSet& looks = {},
                const std::optional<PlayerView>& view = std::nullopt, std::size_t most_waiting = kMaxQueuedCommands);
    /// Those that move an entity in the next step.
    std::vector<sim::Command> submitted_teleports() const;
    /// Whether every client is sent the solver's contacts, for a debug view.
    void show_contacts(bool shown) { broadcast_.show_contacts(shown); }
    /// `lateness` is how long ago the tick was due.
    void step(protocol::Time now, protocol::Duration lateness = {});
    /// Steps on until the rules have answered every event, so that a stop loses none of their commands.
    void settle();

    // For rules and the admin. A player is named by Player::id, and false means that there is none such.
    std::vector<Player> players() const;
    /// kNone makes a spectator. Also false if another player has the seat.
    bool assign_seat(std::string_view player, sim::EntityId seat);
    bool kick(std::string_view player, const std::string& reason);
    /// To everyone, if no player is named. Throws InputError for one that is too long.
    bool send(const std::optional<std::string_view>& player, std::string_view message);
    void change_scene(std::shared_ptr<const content::LoadedScene> scene) { next_scene_ = std::move(scene); }
    void end(const std::string& reason);

    /// It wants no further step: it has ended, or has a next scene.
    bool is_over() const { return has_ended_ || next_scene_ != nullptr; }
    std::shared_ptr<const content::LoadedScene> next_scene() const { return has_ended_ ? nullptr : next_scene_; }
    /// Nobody watches it and nothing in it moves, so its ticks need not be punctual.
    bool is_idle() const;
    void set_clock_speed(double speed);
    void set_draining() { draining_ = true; }
    bool is_draining() const { return draining_; }

    /// The future is ready once every tick so far is in the log's file.
    std::future<void> flush_log() { return recorder_->flush(); }
    /// With a last snapshot. It does not wait for the disk.
    void end_log() { recorder_->end(world_); }
    /// Ends the log and waits for the disk. Returns the final status.
    SessionStatus close();

    const std::string& name() const { return context_->name; }
    const std::shared_ptr<SessionContext>& context() const { return context_; }
    const protocol::Lineage& lineage() const { return lineage_; }
    const sim::World& world() const { return world_; }
    const Seats& seats() const { return seats_; }
    std::vector<Seats::Holder> seat_holders() const { return seats_.holders(now_); }
    const SceneEntities& scene_entities() const { return scene_entities_; }
    const LoadScene& load_scene() const { return load_scene_; }
    const RecorderOptions& log_options() const { return log_options_; }
    EventDispatcher& dispatcher() { return dispatcher_; }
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

    /// Steps and records it. Returns the commands.
    std::vector<sim::Command> step_world(protocol::Time now, protocol::Duration lateness);
    std::vector<sim::Command> gather_commands(protocol::Time now);
    void add_looks(const protocol::LookSet& looks);
    /// Of what the last step has added to the world.
    void check_growth();
    void follow_seats();
    double tick_seen_from(sim::EntityId seat) const;
    void count_events();
    void expire_absent(protocol::Time now);
    void retire_dismissed(protocol::Time now);
    void vacate(const Members::value_type& entry, protocol::Time now);
    Player player_of(const Members::value_type& entry) const;
    Members::value_type* find_player(std::string_view id);
    std::size_t spectators() const;

    /// First, since the world refers to its watchdog.
    std::shared_ptr<SessionContext> context_;
    SessionSettings settings_;
    protocol::Lineage lineage_;
    Stages stages_;
    sim::World world_;
    sim::Tick first_tick_;
    PastPoses past_;
    protocol::Broadcast broadcast_;
    /// Before the recorder, so that rules which cannot be made leave no log.
    EventDispatcher dispatcher_;
    RecorderOptions log_options_;
    std::shared_ptr<Recorder> recorder_;
    SceneEntities scene_entities_;
    Seats seats_;
    std::vector<sim::TimedCommand> script_;
    std::size_t script_done_ = 0;
    std::vector<std::pair<sim::Command, std::optional<PlayerView>>> submitted_;
    Members members_;
    Members dismissed_;
    /// Those of other epochs who have come back. Each may do so once.
    std::set<protocol::MemberId> returned_;
    SessionTotals totals_;
    BreakGovernor governor_{world_.settings().tick_rate};
    std::string rules_name_;
    LoadScene load_scene_;
    std::size_t first_bodies_;
    std::size_t measured_assets_;
    WorldGrowth growth_;
    /// Of the last step.
    protocol::Time now_;
    sim::Tick last_watched_;
    std::shared_ptr<const content::LoadedScene> next_scene_;
    bool has_ended_ = false;
    bool draining_ = false;
};

}  // namespace crumple::server
