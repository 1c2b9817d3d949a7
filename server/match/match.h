#pragma once

#include <variant>

#include "crumple/rules.h"
#include "protocol/replication/messages.h"
#include "server/match/event_log.h"
#include "server/match/input_gate.h"
#include "server/match/reports.h"
#include "server/match/seats.h"
#include "server/match/timers.h"

namespace crumple::server {

/// By a name that may come from the network. Throws InputError.
using LoadScene = std::function<std::shared_ptr<const content::LoadedScene>(const std::string& name)>;

/// What a match takes with it to another scene.
struct Carried {
    std::vector<Seats::Holder> holders;
    protocol::PrivateData private_data;
    std::vector<sim::DataRecord> data;

    /// The public data becomes the script's first commands, so that it is stored with that.
    void add_to(SessionPlan& plan) const;
};

struct MatchStart {
    /// At any tick.
    sim::World world;
    SessionPlan plan;
    /// May be null.
    std::unique_ptr<Rules> rules;
    Carried carried;
    protocol::Duration seat_hold = std::chrono::seconds(60);
    /// May be null.
    std::shared_ptr<EventLog> event_log;
    LoadScene load_scene;
};

/// Something for one player's connection to do.
struct Notice {
    /// There was no seat for them after all, and they are no longer of the match.
    struct Refusal {
        std::string reason;
    };

    /// Empty for everyone.
    std::string player;
    /// A Farewell is answered with leave(). An EntityId is their new seat.
    std::variant<protocol::GameMessage, protocol::OwnData, protocol::ControlLocks, protocol::Farewell, Refusal,
                 sim::EntityId>
        what;
};

/// A world, its rules and its players, with no connection, log or clock. A tick is run_rules() and then step().
class Match {
public:
    struct Arrival {
        std::string id;
        /// Empty for a guest.
        std::string name;
        bool wants_seat = true;
        /// The scene id of the seat that they had before a restart.
        sim::EntityId claimed = sim::EntityId::kNone;
        std::string token_data;
    };

    /// All that can be taken back of what the rules do after it.
    struct Mark {
        std::size_t commands = 0;
        std::size_t writes = 0;
        std::size_t notices = 0;
        bool has_ended = false;
        std::shared_ptr<const content::LoadedScene> next_scene;
    };

    Match(MatchStart start, const protocol::LookSet& looks);
    Match(const Match&) = delete;
    Match& operator=(const Match&) = delete;

    /// Returns their seat, which is kNone for a spectator and while the rules are asked for one. Throws InputError if
    /// there can be none.
    sim::EntityId join(Arrival arrival, protocol::Time now);
    /// These three ignore a player who is not there.
    void leave(const std::string& player, protocol::Time now);
    void set_input(const std::string& player, const protocol::PlayerInput& input, double seen_tick);
    void receive_message(const std::string& player, std::string message);

    /// Tells the rules what has happened since the last call.
    void deliver();
    void run_rules();
    /// Returns whether a seat's holder has changed.
    bool step(protocol::Time now);
    std::vector<Notice> take_notices();
    /// After each step.
    protocol::GameRecord take_record();
    /// Whether a step would log something that the rules have done.
    bool has_unlogged_changes() const { return world_.waiting() > 0 || store_.writes() > 0; }

    // For rules and the admin. A player is named by Player::id, and false means that there is none such.
    std::vector<Player> players() const;
    /// With those that have gone from under their players, and those that the coming step spawns.
    std::vector<std::string> seats_in_use() const;
    /// What a player's data is kept under.
    std::optional<std::string> identity_of(std::string_view player) const;
    /// An empty name makes a spectator. Also false if there is no such entity, or another player has it.
    bool assign_seat(std::string_view player, std::string_view entity);
    bool kick(std::string_view player, const std::string& reason);
    /// To everyone, if no player is named. Throws InputError for one that is too long.
    bool send(const std::optional<std::string_view>& player, std::string_view message);
    void change_scene(std::shared_ptr<const content::LoadedScene> scene, std::vector<std::string> keep);
    void end(const std::string& reason);
    /// The rules hear of it before the next step.
    void refuse(const std::string& reason, std::string_view action, std::int64_t id);
    /// Since the last call.
    std::optional<std::string> take_last_refusal() { return std::exchange(last_refusal_, {}); }
    void report(Severity severity, std::string_view text);
    /// During on_input: the rules have set these whatever the player asked for.
    void note_forced(protocol::ControlSet controls) { forced_ |= controls; }
    Mark mark() const;
    void take_back(const Mark& mark);

    /// They take over as after a restart, but hear of no join.
    void replace_rules(std::unique_ptr<Rules> rules) { rules_ = std::move(rules); }
    void set_draining() { draining_ = true; }
    bool is_draining() const { return draining_; }
    bool has_ended() const { return has_ended_; }
    /// It wants no further step.
    bool is_over() const { return has_ended_ || next_scene_ != nullptr; }
    std::shared_ptr<const content::LoadedScene> next_scene() const { return has_ended_ ? nullptr : next_scene_; }
    Carried carried(protocol::Time now) const;

    /// For the event log alone.
    void publish(std::string_view type, std::function<void(JsonWriter&)> write_fields, std::size_t text_bytes = 0);

    GameWorld& game_world() { return world_; }
    const GameWorld& game_world() const { return world_; }
    const sim::World& world() const { return world_.world(); }
    const Seats& seats() const { return seats_; }
    PrivateStore& store() { return store_; }
    const PrivateStore& store() const { return store_; }
    Timers& timers() { return timers_; }
    Reports& reports() { return reports_; }
    const Reports& reports() const { return reports_; }
    const LoadScene& load_scene() const { return load_scene_; }

private:
    struct Participant {
        enum class Standing : std::uint8_t { kWantsSeat, kRulesAsked, kJoined };

        std::string identity() const { return name.empty() ? "#" + id : "@" + name; }

        std::string id;
        std::string name;
        Standing standing = Standing::kJoined;
        /// Until they have joined.
        std::string token_data;
        sim::EntityId seat = sim::EntityId::kNone;
        /// The name of one that the coming step spawns.
        std::string coming_seat;
        bool is_dismissed = false;
        protocol::PlayerInput input;
        double seen_tick = 0;
        std::optional<std::pair<sim::EntityId, protocol::PlayerInput>> logged_input;
        InputGate gate;
        /// What their client has.
        std::optional<protocol::PrivateData> own_data;
    };

    Participant* find_player(std::string_view id);
    Player player_of(const Participant& participant) const;
    void note(protocol::PlayerNote::Kind kind, const Player& player, const std::string& data = {});
    void note_join(Participant& participant);
    void tell_rules(std::function<void(Game&)> call);
    void tell_of_events();
    void pass_input(Participant& participant);
    void show_own_data();
    bool move_to(Participant& participant, sim::EntityId seat);
    void seat_in(Participant& participant, sim::EntityId seat);
    void follow_seats();
    void answer_those_who_wait();
    std::string lack_of_seats() const;

    /// Before the world, which takes the plan.
    std::vector<sim::EntityId> scene_seats_;
    GameWorld world_;
    Seats seats_;
    PrivateStore store_;
    Timers timers_{store_};
    std::unique_ptr<Rules> rules_;
    std::shared_ptr<EventLog> event_log_;
    LoadScene load_scene_;
    std::map<std::string, Participant, std::less<>> players_;

    std::vector<std::function<void(Game&)>> calls_;
    std::vector<Notice> notices_;
    protocol::GameRecord record_;
    Reports reports_;
    std::size_t refusals_in_tick_ = 0;
    std::optional<std::string> last_refusal_;
    protocol::ControlSet forced_ = 0;
    /// The id and identity of whom on_leave is being called for, since it may use their data.
    std::optional<std::pair<std::string, std::string>> leaver_;

    std::shared_ptr<const content::LoadedScene> next_scene_;
    std::vector<std::string> kept_prefixes_;
    bool has_ended_ = false;
    bool draining_ = false;
};

}  // namespace crumple::server
