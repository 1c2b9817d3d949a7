#pragma once

#include <set>

#include "server/world/game_world.h"

namespace crumple::server {

/// Submits the commands that put entities back. They also undo what the commands already in the queue will do.
class Resetter {
public:
    Resetter(GameWorld& game, std::string sender);

    /// Makes the entity whole and puts it where it began. One that has gone is spawned again, if the game has kept it.
    /// Returns false if there is none such.
    bool reset(std::string_view name);
    /// The same for every entity.
    void reset_all();
    /// That, but for what has been spawned, which goes unless it is a seat or of the same prefab as one. Gravity, and
    /// how things break, are put back too.
    void reset_scene(const std::vector<std::string>& seats);

    /// A character drops its load, and the joints that a game has put on it break. Anything else is left as it is.
    void release(sim::EntityId entity);

private:
    void note_moved(const sim::Command& command);
    void reset_animation(sim::EntityId entity);
    void note_queued(const sim::Command& command);
    void submit(sim::Command command);
    void reset_entities(const std::function<bool(const sim::EntityRecord&)>& stays, bool remakes_every_joint);
    void reset_bodies(const sim::EntityRecord& entity);
    void reset_tuning(const sim::EntityRecord& entity);
    void reset_settings();
    /// Only a new spawn makes it as it was.
    bool is_beyond_repair(const sim::EntityRecord& entity) const;
    /// Whether resetting what the joint holds may take away a body that it is fixed to.
    bool holds_what_is_rebuilt(sim::EntityId joint) const;
    std::set<std::string> with_their_prefabs(const std::vector<std::string>& seats) const;

    GameWorld& game_;
    const sim::WorldCore& core_;
    std::string sender_;
    /// The targets of queued commands, and the presets that those tune.
    std::set<sim::EntityId> targeted_;
    std::set<std::string> presets_;
    /// What the queue teleports or removes, which takes it from whoever has it.
    std::set<sim::EntityId> moved_;
    bool are_settings_queued_ = false;
};

}  // namespace crumple::server
