#pragma once

#include <deque>
#include <functional>
#include <set>

#include "content/reading/targets.h"
#include "crumple/world.h"
#include "protocol/assets/entity_looks.h"
#include "server/recovery/session_store.h"
#include "server/replay/named_json.h"
#include "server/world/past_poses.h"
#include "server/world/scene_entities.h"

namespace crumple::server {

/// Asks for a ray to meet the world as a player saw it.
struct PlayerView {
    sim::EntityId seat = sim::EntityId::kNone;
    /// By default, what the player was looking at when they decided on the coming tick's input.
    std::optional<double> tick;
};

/// What goes with a command on its way to the step.
struct CommandOrigin {
    /// As in a GameRecord.
    std::string sender = "admin";
    /// As a scene names it, for a refusal.
    std::string action;
    std::optional<PlayerView> view;
    /// Those of a type that it adds, or of the entity that it spawns.
    protocol::LookSet looks;
};

/// What a session needs of a scene. If it has neither a seat nor a script, its vehicles are seats.
SessionPlan plan_of(const sim::Scene& scene);
SessionPlan plan_of(const content::LoadedScene& loaded);

/// A world as a game uses it: with its scene's script, prefabs and looks, a queue of commands, and events by name.
class GameWorld {
public:
    /// The world may be at any tick. The events of its last step count as new.
    GameWorld(sim::World world, SessionPlan plan, const protocol::LookSet& looks);

    const sim::World& world() const { return world_; }
    void set_observer(sim::StageObserver& observer) { world_.set_observer(observer); }
    const SceneEntities& scene_entities() const { return scene_entities_; }
    /// Whether the entity is there because the scene has it. If that is not known, it is.
    bool is_of_scene(const sim::EntityRecord& entity) const;
    /// So that a seat which has been spawned can come back, as the scene's own entities can.
    void keep_seat(sim::EntityId seat);
    void forget_seat(sim::EntityId seat);
    /// Null unless it is one of those.
    const sim::EntityRecord* find_kept(std::string_view name) const;
    /// Of those, and of all that there will be once the queue has run. In order.
    std::set<std::string> names_present_or_kept() const;
    const std::vector<content::Prefab>& prefabs() const { return prefabs_; }

    /// These three answer for the world as it will be once the queue has run.
    std::optional<sim::EntityRecord> find_record(std::string_view name) const;
    std::optional<sim::EntityId> find_id(std::string_view name) const;
    const std::string& data(const std::string& key) const;
    std::vector<std::string> data_keys(std::string_view prefix) const;
    content::FindEntity finder() const;
    /// That of the next entity to be spawned after those.
    sim::EntityId next_id() const;

    /// For the next step. Throws InputError for a Spawn that would be refused, since later ids count on it.
    void submit(sim::Command command, CommandOrigin origin = {});
    std::span<const sim::Command> queue() const { return queue_; }
    /// Those that are not the scene's own.
    std::size_t waiting() const { return queue_.size() - scripted_; }
    /// Takes back all but the first so many of those.
    void truncate_queue(std::size_t kept);

    /// `tick_seen_from` is for a view that gives no tick.
    void step(const std::function<double(sim::EntityId seat)>& tick_seen_from = {});

    struct Step {
        std::vector<sim::Command> commands;
        std::vector<CommandOrigin> origins;
        /// What clients and the log must add.
        protocol::LookSet looks;
        /// Entities whose looks they need no longer keep, in order.
        std::vector<sim::EntityId> forgotten;

        std::vector<std::string> senders() const;
    };
    const Step& last_step() const { return last_step_; }
    /// With one for each change of data. They are made when they are first asked for.
    const std::vector<GameEvent>& events() const;

private:
    void queue_script();
    /// The script names entities by the ids that they would have if nothing else were ever spawned.
    void follow_names(const protocol::Reflected& value) const;
    void foresee(const sim::Command& command);
    void observe();

    sim::World world_;
    PastPoses past_;
    SceneEntities scene_entities_;
    std::map<sim::EntityId, sim::EntityRecord> kept_seats_;
    std::vector<content::Prefab> prefabs_;
    protocol::EntityLooks entity_looks_;
    std::vector<sim::TimedCommand> script_;
    std::size_t script_done_ = 0;
    std::uint32_t scene_size_;
    std::vector<std::string> scripted_spawns_;

    /// Side by side.
    std::vector<sim::Command> queue_;
    std::vector<CommandOrigin> origins_;
    std::size_t scripted_ = 0;
    /// What the queue will spawn, as places in it, and remove.
    struct Foreseen {
        sim::EntityId id = sim::EntityId::kNone;
        std::size_t command = 0;
    };
    std::map<std::string, Foreseen, std::less<>> foreseen_;
    std::vector<std::string> foreseen_spawns_;
    std::map<std::string, std::string> foreseen_data_;

    Step last_step_;
    NamedJson names_;
    /// The removals of the last few steps.
    std::deque<sim::StructureDelta> removals_;
    mutable std::optional<std::vector<GameEvent>> events_;
};

}  // namespace crumple::server
