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

#include "crumple/error.h"

namespace crumple {

namespace content {
struct Value;
}
namespace server {
class Session;
}

/// A client of a session.
struct Player {
    /// It stays the same through lost connections, restarts and changes of scene.
    std::string id;
    /// From the token. Empty for a guest.
    std::string name;
    /// The entity that their input controls. Empty for a spectator.
    std::string seat;
};

struct EntityPose {
    std::array<double, 3> position{};
    /// [x, y, z, w]
    std::array<double, 4> rotation = {0, 0, 0, 1};
};

struct EntityState {
    /// Of its main body. One that has none stays where it was spawned.
    EntityPose pose;
    std::array<double, 3> velocity{};
    std::array<double, 3> angular_velocity{};
    /// Where it was spawned.
    EntityPose origin;
};

struct RayResult {
    std::string entity;
    std::array<double, 3> point{};
    std::array<double, 3> normal{};
};

/// Something that happened in the world, with the keys that it has in a trace. A key may be a path, as in "cause.by" or
/// "axes.0". One that is absent, null or of another type gives empty text or zeros.
class GameEvent {
public:
    GameEvent(std::string type, std::string json) : type_(std::move(type)), json_(std::move(json)) {}

    const std::string& type() const { return type_; }
    /// A data event's value comes whole, whatever its bytes.
    std::string text(std::string_view key) const;
    /// True is 1.
    double number(std::string_view key) const;
    std::array<double, 3> vector(std::string_view key) const;
    const std::string& json() const { return json_; }

private:
    const content::Value* find(std::string_view key) const;

    std::string type_;
    std::string json_;
    mutable std::shared_ptr<const content::Value> parsed_;
};

/// The session, as its rules see it. It is good until the call that was given it returns.
///
/// Changes to the world are commands: they take effect in the next step, and are logged. A member that returns bool
/// gives false, and does nothing, if an entity or player that it names is not there. Other mistakes throw InputError.
class Game {
public:
    explicit Game(server::Session& session) : session_(&session) {}

    std::int64_t tick() const;
    int tick_rate() const;
    /// The operator wants the server empty, so the rules should `end` the session when its match is over.
    bool is_draining() const;

    /// All that rules must remember goes here: it is logged, restored after a restart, and shown to clients.
    /// It is empty if the key is not set, and has at once what `set_data` gave it.
    std::string data(const std::string& key) const;
    /// The value may be any bytes. An empty one removes the key.
    void set_data(const std::string& key, const std::string& value);
    /// The same data, as a whole number. It is 0 if the key is not set or holds something else.
    std::int64_t integer(const std::string& key) const;
    void set_integer(const std::string& key, std::int64_t value);

    std::vector<std::string> entities() const;
    std::vector<std::string> seats() const;
    std::optional<EntityState> find(std::string_view entity) const;
    /// The first thing on the line, as the world stands now. It passes through sensors and the main body of `ignore`.
    std::optional<RayResult> raycast(const std::array<double, 3>& from, const std::array<double, 3>& to,
                                     std::string_view ignore = {}) const;

    /// Any command that the HTTP route takes, such as {"explode": {...}}.
    void command(std::string_view json);
    /// A copy of `like`, as that was spawned. It can be named from the next tick.
    bool spawn(const std::string& name, std::string_view like, const EntityPose& pose);
    bool remove(std::string_view entity);
    bool repair(std::string_view entity);
    /// It arrives at rest.
    bool teleport(std::string_view entity, const EntityPose& pose);
    /// Repairs it and, if it is something that moves, teleports it to where it was spawned. A joint that is broken or
    /// has been wound is made again, as its bodies stand. One of the scene's that has gone is spawned again.
    bool reset(std::string_view entity);
    /// The same for every entity, with the joints last: the scene as it began, and whatever has been spawned since.
    void reset_all();
    /// Repairs it, and teleports it to where it was spawned. If something that moves is there, it goes to the start of
    /// a seat like it instead, or else beside or above its own.
    bool respawn(std::string_view entity);

    /// With those whose connections are down, while their places are kept.
    std::vector<Player> players() const;
    /// Any entity can be a seat; none makes a spectator. Also false if another player has it.
    bool assign_seat(std::string_view player_id, std::string_view entity);
    bool kick(std::string_view player_id, const std::string& reason);
    /// Up to 64 KiB of any bytes, reliably and in order.
    bool send(std::string_view player_id, std::string_view message);
    void broadcast(std::string_view message);

    /// A built-in scene, or one in the server's scene folder. The session starts again on it, with the rules that it
    /// names and no data. Clients follow by themselves.
    void change_scene(const std::string& scene);
    /// Tells the clients why, and closes the log.
    void end(const std::string& reason);

private:
    server::Session* session_;
};

/// One object serves one session, from one thread at a time. After a restart a new one takes over, with nothing but the
/// game's data. An exception from any call fails the session, which then resumes from its log.
class Rules {
public:
    virtual ~Rules() = default;

    /// `token_data` is the 128 spare bytes of the token. It is empty for a player who is back after a restart or a
    /// change of scene.
    virtual void on_join(Game& /*game*/, const Player& /*player*/, std::string_view /*token_data*/) {}
    virtual void on_leave(Game& /*game*/, const Player& /*player*/) {}
    virtual void on_message(Game& /*game*/, const Player& /*player*/, std::string_view /*message*/) {}
    virtual void on_event(Game& /*game*/, const GameEvent& /*event*/) {}
    /// Before each step, after the calls above for all that has happened since the last.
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
