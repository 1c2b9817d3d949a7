// A game's rules, which run on the server. Metres and seconds; right-handed, with +Y up. Entities go by their names.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crumple/client_types.h"
#include "crumple/world.h"

namespace crumple {

namespace server {
class Match;
}

/// A client of a session.
struct Player {
    /// It stays the same through lost connections, restarts and changes of scene.
    std::string id;
    /// From the token. Empty for a guest.
    std::string name;
    /// The entity that their input controls. Empty for a spectator.
    std::string seat;
    /// What `set_team` gave them.
    std::string team{};  // NOLINT(readability-redundant-member-init): so that it can be left out without a warning
};

/// The session, as its rules see it: a world and its players. It is good until the call that was given it returns.
///
/// A member that returns bool gives false, and does nothing, if a player that it names is not there. No mistake throws:
/// the call does nothing, and the rules are sent a `refused` event.
class Game final : public WorldAccess {
public:
    explicit Game(server::Match& match) : match_(&match) {}

    /// The operator wants the server empty, so the rules should `end` the session when its match is over.
    bool is_draining() const;

    /// Like `data`, it is logged and restored. But no client is sent it, and it is outside the hash.
    std::string private_data(const std::string& key) const;
    void set_private(const std::string& key, const std::string& value);
    std::vector<std::string> private_keys(std::string_view prefix = {}) const;
    /// The same, but that one player is sent it, as Client::own_data. It follows their name; a guest's goes with them.
    std::string player_data(std::string_view player_id, const std::string& key) const;
    bool set_player_data(std::string_view player_id, const std::string& key, const std::string& value);
    /// The same for all who are in the team. Where a player has the same key, theirs counts.
    std::string team_data(const std::string& team, const std::string& key) const;
    void set_team_data(const std::string& team, const std::string& key, const std::string& value);
    /// An empty name takes them out of their team.
    bool set_team(std::string_view player_id, const std::string& team);

    /// Calls `on_timer` once that much time has been simulated, in place of any timer so named. It survives a restart.
    void set_timer(const std::string& name, double seconds, bool repeats = false);
    void cancel_timer(const std::string& name);
    std::optional<double> seconds_left(const std::string& timer) const;

    /// For that long, these of Input's fields count as they are in `held`, for whoever controls the entity, and in
    /// their prediction. With none named it is all of them. A vehicle's locks also hold a character who drives it.
    bool lock(std::string_view entity, const std::vector<std::string>& controls, double seconds,
              const Input& held = {});
    /// Lifts all of the entity's locks.
    void unlock(std::string_view entity);

    std::vector<std::string> seats() const;
    /// With those whose connections are down, while their places are kept.
    std::vector<Player> players() const;
    /// Any entity can be a seat, even one that is spawned in the coming step; none makes a spectator. Also false if
    /// another player has it.
    bool assign_seat(std::string_view player_id, std::string_view entity);
    bool kick(std::string_view player_id, const std::string& reason);
    /// Up to 64 KiB of any bytes, reliably and in order.
    bool send(std::string_view player_id, std::string_view message);
    void broadcast(std::string_view message);

    /// A built-in scene, or one in the server's scene folder. The session starts again on it, with the rules that it
    /// names, and clients follow by themselves. It keeps the teams, and the data of every kind whose keys start with
    /// one of `keep`; "" keeps all.
    void change_scene(const std::string& scene, const std::vector<std::string>& keep = {});
    /// Tells the clients why, and closes the log.
    void end(const std::string& reason);

    /// For bindings to other languages.
    server::Match& match() const { return *match_; }

private:
    server::GameWorld& game_world() const override;
    void submit(const content::Value& command) override;
    void refuse(const InputError& mistake, std::string_view action, std::int64_t id) override;
    std::vector<std::string> seat_names() const override;

    server::Match* match_;
};

/// One object serves one session, from one thread at a time. After a restart a new one takes over, with nothing but the
/// game's data, timers and locks. An exception from any call fails the session, which then resumes from its log.
///
/// Before each step they are told of all that has happened since the last, then of timers, of input, and of the tick.
class Rules {
public:
    virtual ~Rules() = default;

    /// Before the scene's first step, and not after a restart.
    virtual void on_start(Game& /*game*/) {}
    /// A player has come, and no seat is free. If this assigns them one, which it may spawn, they then join. If not,
    /// they are turned away.
    virtual void on_seat_wanted(Game& /*game*/, const Player& /*player*/, std::string_view /*token_data*/) {}
    /// `token_data` is the 128 spare bytes of the token. It is empty for a player who is back after a restart or a
    /// change of scene.
    virtual void on_join(Game& /*game*/, const Player& /*player*/, std::string_view /*token_data*/) {}
    virtual void on_leave(Game& /*game*/, const Player& /*player*/) {}
    virtual void on_message(Game& /*game*/, const Player& /*player*/, std::string_view /*message*/) {}
    virtual void on_event(Game& /*game*/, const GameEvent& /*event*/) {}
    virtual void on_timer(Game& /*game*/, const std::string& /*name*/) {}
    /// For each seated player in each tick, after their locks. What it leaves in `input` is what counts.
    virtual void on_input(Game& /*game*/, const Player& /*player*/, Input& /*input*/) {}
    virtual void on_tick(Game& /*game*/) {}
};

/// The other keys of a scene's [rules] table. One that the rules do not ask for when they are made is an error.
class RuleSettings {
public:
    explicit RuleSettings(std::map<std::string, std::string> given) : given_(std::move(given)) {}

    /// Throws InputError if the value is not a number in the range.
    double number(const std::string& key, double otherwise, double least, double most);
    std::string text(const std::string& key, const std::string& otherwise);
    /// Throws InputError for a key that has not been asked for.
    void check() const;

private:
    std::map<std::string, std::string> given_;
    std::vector<std::string> asked_;
};

/// Makes rules by the name that a scene gives them, on any thread. "derby" is built in.
using RuleBook = std::map<std::string, std::function<std::unique_ptr<Rules>(RuleSettings&)>>;

}  // namespace crumple
