// The simulation as a library. Link Crumple::server. Metres, kilograms and seconds; right-handed, with +Y up. Entities
// go by their names.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crumple/error.h"
#include "crumple/game_types.h"

namespace crumple {

namespace content {
struct Value;
}
namespace server {
class EventSource;
class GameWorld;
}  // namespace server

/// Any of the structs in crumple::commands.
class Command {
public:
    template <class Action>
        requires requires { Action::kAction; }
    Command(const Action& action);  // NOLINT(google-explicit-constructor)
    /// For bindings to other languages.
    explicit Command(content::Value value);

    /// For a raycast or a shot in a session: it meets the world as this seat's player saw it. Without a tick, that is
    /// what they were looking at when they decided on their present input.
    Command seen_by(const std::string& seat, std::optional<std::int64_t> tick = std::nullopt) const;

    const content::Value& value() const;

private:
    std::shared_ptr<const content::Value> value_;
};

/// Something that happened in the world. It can be kept, and is turned into JSON only if that is asked for.
class GameEvent {
public:
    GameEvent(std::string type, std::string json);
    GameEvent(std::string_view type, std::shared_ptr<const server::EventSource> source, std::size_t index);

    const std::string& type() const { return type_; }
    /// As one of the structs in crumple::events, if it is of that type.
    template <class Event>
    std::optional<Event> as() const;

    /// These three take the keys that it has in a trace, or a path, as in "cause.by" or "axes.0". One that is absent,
    /// null or of another type gives empty text or zeros. A data event's value comes whole, whatever its bytes.
    std::string text(std::string_view key) const;
    /// True is 1.
    double number(std::string_view key) const;
    std::array<double, 3> vector(std::string_view key) const;

    const std::string& json() const;
    /// For bindings to other languages.
    const content::Value& value() const;

private:
    const content::Value* find(std::string_view key) const;

    std::string type_;
    std::shared_ptr<const server::EventSource> source_;
    std::size_t index_ = 0;
    mutable std::string json_;
    mutable std::shared_ptr<const content::Value> value_;
};

/// What a World and a session's Game both offer.
///
/// Queries answer at once, of the world as the last step left it. Changes are commands, which take effect in order in
/// the next step, and can name what earlier ones spawn. A member that returns bool gives false, and does nothing, if an
/// entity that it names is not there.
class WorldAccess {
public:
    virtual ~WorldAccess() = default;

    std::int64_t tick() const;
    int tick_rate() const;
    std::array<double, 3> gravity() const;

    /// Public data: it is hashed, logged, restored after a restart, and shown to every client.
    /// It is empty if the key is not set, and has at once what `set_data` gave it.
    std::string data(const std::string& key) const;
    /// The value may be any bytes. An empty one removes the key.
    void set_data(const std::string& key, const std::string& value);
    /// The same data, as a whole number. It is 0 if the key is not set or holds something else.
    std::int64_t integer(const std::string& key) const;
    void set_integer(const std::string& key, std::int64_t value);
    /// Those that start so, in order.
    std::vector<std::string> data_keys(std::string_view prefix = {}) const;

    /// All of them, or those that have the tag.
    std::vector<std::string> entities(std::string_view tag = {}) const;
    std::optional<EntityState> find(std::string_view entity) const;
    std::optional<EntityDetails> inspect(std::string_view entity) const;

    /// The first thing on the line. It passes through sensors and the main body of `ignore`.
    std::optional<RayResult> raycast(const std::array<double, 3>& from, const std::array<double, 3>& to,
                                     std::string_view ignore = {}) const;
    /// These three have filters, and throw InputError for a query that is out of range.
    std::optional<RayResult> raycast(const commands::Raycast& ray) const;
    std::optional<RayResult> sweep(const commands::Sweep& path) const;
    std::vector<std::string> overlap(const commands::Overlap& volume) const;

    /// A mistake in a command, or in any call below, throws InputError from a World. A Game instead returns false, and
    /// its rules are sent a `refused` event. Both answer with that event for what only the step finds wrong.
    bool command(const Command& action);
    /// The same as the HTTP route takes, such as {"explode": {...}}, or a list of them.
    bool command(std::string_view json);

    /// A copy of `like`, as that was spawned, with its looks and tags.
    bool spawn(const std::string& name, std::string_view like, const EntityPose& pose);
    bool remove(std::string_view entity);
    bool repair(std::string_view entity);
    /// It arrives at rest.
    bool teleport(std::string_view entity, const EntityPose& pose);
    /// Repairs it, undoes changes to it, and puts it where it was spawned. A joint that is broken or has been wound is
    /// made again, as its bodies stand. One of the scene's that has gone is spawned again.
    bool reset(std::string_view entity);
    /// The same for every entity, with the joints last: those of the scene, and whatever has been spawned since.
    void reset_all();
    /// The scene as it began: that, but what has been spawned is removed, and gravity and tuning are put back. Data
    /// stays, and so do seats that have been spawned, with the rest of their prefabs.
    void reset_scene();
    /// Repairs it, and teleports it to where it was spawned. If something that moves is there, it goes to the start of
    /// a seat like it instead, or else beside or above its own.
    bool respawn(std::string_view entity);

protected:
    WorldAccess() = default;
    WorldAccess(const WorldAccess&) = default;
    WorldAccess& operator=(const WorldAccess&) = default;

    virtual server::GameWorld& game_world() const = 0;
    virtual void submit(const content::Value& command) = 0;
    /// Told of a mistake, in place of its being thrown.
    virtual void refuse(const InputError& mistake, std::string_view action, std::int64_t id) = 0;
    virtual std::vector<std::string> seat_names() const = 0;

    template <class Work>
    bool attempt(std::string_view action, const Work& work, std::int64_t id = 0) {
        try {
            return work();
        } catch (const InputError& mistake) {
            refuse(mistake, action, id);
            return false;
        }
    }
};

struct WorldOptions {
    /// From 1 to 64. It never changes a result.
    int threads = 1;
};

/// A world of your own, with no network, clock or rules. The same scene and commands give the same hashes on every
/// machine. One thread at a time may use it. Paths are UTF-8, and mistakes throw InputError.
class World final : public WorldAccess {
public:
    /// A built-in scene or a file.
    static World load(std::string_view scene, const WorldOptions& options = {});
    /// These two find the files that a scene names from `folder`.
    static World parse(std::string_view toml, const std::string& folder = {}, const WorldOptions& options = {});
    static World build(const tables::Scene& scene, const std::string& folder = {}, const WorldOptions& options = {});
    /// For bindings to other languages.
    static World build(content::Value scene, const std::string& folder, const WorldOptions& options);

    World(World&& other) noexcept;
    World& operator=(World&& other) noexcept;
    ~World() override;

    /// Applies the scene's commands for this tick and then yours, and advances one tick.
    void step();
    /// Those of the last step.
    std::span<const GameEvent> events() const;
    std::uint64_t hash() const;

    /// The whole state, but for commands that wait for the next step.
    std::vector<std::uint8_t> save() const;
    /// What a world of the same scene saved, in any process. It ends a recording, and a failure changes nothing.
    void restore(std::span<const std::uint8_t> saved);

    /// From now on, writes a log that `crumple replay` reads. It replaces the file.
    void record(const std::string& file);
    /// The destructor does this too, but cannot throw std::runtime_error if the disk has failed.
    void stop_recording();

private:
    struct Implementation;
    explicit World(std::unique_ptr<Implementation> implementation);

    server::GameWorld& game_world() const override;
    void submit(const content::Value& command) override;
    void refuse(const InputError& mistake, std::string_view action, std::int64_t id) override;
    std::vector<std::string> seat_names() const override;

    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple
