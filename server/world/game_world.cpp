#include "server/world/game_world.h"

#include <set>
#include <utility>

#include "content/text/text.h"
#include "server/world/event_source.h"
#include "sim/core/world_core.h"

namespace crumple::server {
namespace {

/// Events name what has gone for a few ticks afterwards, as a sensor's does when a removed body has left it.
constexpr std::size_t kTicksNamesLast = 60;

/// A plan that lists none has only those that the world still has.
std::vector<sim::EntityRecord> take_entities(SessionPlan& plan, const sim::World& world) {
    return plan.entities.empty() && plan.scene_size == 0 ? world.structure().whole().entities
                                                         : std::move(plan.entities);
}

}  // namespace

SessionPlan plan_of(const content::LoadedScene& loaded) {
    SessionPlan plan = plan_of(loaded.scene);
    // A script makes its own.
    if (!loaded.rules.scripts.empty()) plan.seats = loaded.scene.seats;
    plan.rules = loaded.rules;
    plan.prefabs = loaded.prefabs;
    return plan;
}

SessionPlan plan_of(const sim::Scene& scene) {
    SessionPlan plan{.seats = scene.seats, .script = scene.commands};
    plan.scene_size = static_cast<std::uint32_t>(scene.entities.size());
    for (std::uint32_t index = 0; index < plan.scene_size; ++index) {
        const sim::EntityId id{index};
        if (scene.seats.empty() && scene.entities[index].kind.holds<sim::VehicleDef>()) plan.seats.push_back(id);
        plan.entities.push_back({id, scene.entities[index]});
    }
    return plan;
}

std::vector<std::string> GameWorld::Step::senders() const {
    std::vector<std::string> all;
    all.reserve(origins.size());
    for (const CommandOrigin& origin : origins) all.push_back(origin.sender);
    return all;
}

GameWorld::GameWorld(sim::World world, SessionPlan plan, const protocol::LookSet& looks)
    : world_(std::move(world)),
      past_(world_),
      scene_entities_(take_entities(plan, world_)),
      prefabs_(std::move(plan.prefabs)),
      entity_looks_(looks),
      script_(std::move(plan.script)),
      scene_size_(plan.scene_size),
      names_(world_.settings(), world_.structure()) {
    for (const auto& [tick, command] : script_) {
        if (const auto* spawn = std::get_if<sim::Spawn>(&command.action))
            scripted_spawns_.push_back(spawn->entity.name);
        script_done_ += tick < world_.tick() ? 1 : 0;
    }
    observe();
    queue_script();
}

bool GameWorld::is_of_scene(const sim::EntityRecord& entity) const {
    return scene_size_ == 0 || entity.id < sim::EntityId{scene_size_} ||
           scene_entities_.find(entity.def.name) != nullptr;
}

void GameWorld::keep_seat(sim::EntityId seat) {
    const sim::EntityDef* def = world_.core().find_entity(seat);
    if (def != nullptr && scene_entities_.find(def->name) == nullptr) kept_seats_[seat] = {seat, *def};
}

void GameWorld::forget_seat(sim::EntityId seat) {
    if (kept_seats_.erase(seat) == 0 || world_.core().find_entity(seat) != nullptr) return;
    std::vector<sim::EntityId>& gone = removals_.back().removed_entities;
    gone.insert(std::ranges::lower_bound(gone, seat), seat);
}

const sim::EntityRecord* GameWorld::find_kept(std::string_view name) const {
    const auto seat =
        std::ranges::find(kept_seats_, name, [](const auto& entry) { return std::string_view(entry.second.def.name); });
    return seat != kept_seats_.end() ? &seat->second : scene_entities_.find(name);
}

std::set<std::string> GameWorld::names_present_or_kept() const {
    std::set<std::string> names(foreseen_spawns_.begin(), foreseen_spawns_.end());
    for (const auto& [id, entity] : world_.structure().entities()) names.insert(entity.def.name);
    std::erase_if(names, [this](const std::string& name) { return !find_id(name); });
    for (const auto& [name, entity] : scene_entities_.records()) names.insert(name);
    for (const auto& [id, entity] : kept_seats_) names.insert(entity.def.name);
    return names;
}

std::optional<sim::EntityId> GameWorld::find_id(std::string_view name) const {
    const auto foreseen = foreseen_.find(name);
    if (foreseen == foreseen_.end()) return world_.find_entity(name);
    return foreseen->second.id == sim::EntityId::kNone ? std::nullopt : std::optional(foreseen->second.id);
}

std::optional<sim::EntityRecord> GameWorld::find_record(std::string_view name) const {
    const std::optional<sim::EntityId> id = find_id(name);
    if (!id) return std::nullopt;
    const auto foreseen = foreseen_.find(name);
    if (foreseen == foreseen_.end()) return world_.structure().entities().at(*id);
    return sim::EntityRecord{*id, std::get<sim::Spawn>(queue_[foreseen->second.command].action).entity};
}

content::FindEntity GameWorld::finder() const {
    return [this](std::string_view name) { return find_record(name); };
}

sim::EntityId GameWorld::next_id() const {
    return sim::EntityId{world_.core().next_entity() + static_cast<std::uint32_t>(foreseen_spawns_.size())};
}

const std::string& GameWorld::data(const std::string& key) const {
    static const std::string none;
    if (const auto found = foreseen_data_.find(key); found != foreseen_data_.end()) return found->second;
    const auto& stored = world_.structure().data();
    const auto found = stored.find(key);
    return found == stored.end() ? none : found->second.value;
}

std::vector<std::string> GameWorld::data_keys(std::string_view prefix) const {
    std::set<std::string> keys;
    const auto gather = [&](const auto& items) {
        for (auto at = items.lower_bound(std::string(prefix)); at != items.end() && at->first.starts_with(prefix);
             ++at) {
            if (!data(at->first).empty()) keys.insert(at->first);
        }
    };
    gather(world_.structure().data());
    gather(foreseen_data_);
    return {keys.begin(), keys.end()};
}

void GameWorld::submit(sim::Command command, CommandOrigin origin) {
    if (const auto* spawn = std::get_if<sim::Spawn>(&command.action)) {
        const std::string& name = spawn->entity.name;
        if (name.empty() || name.size() > sim::limits::kNameBytes)
            throw InputError("a name must have from 1 to 1,024 bytes");
        if (find_id(name)) throw InputError("the name " + content::in_quotes(name) + " is in use");
        world_.core().check_definition(spawn->entity);
    }
    queue_.push_back(std::move(command));
    origins_.push_back(std::move(origin));
    foresee(queue_.back());
}

void GameWorld::foresee(const sim::Command& command) {
    const std::uint32_t first_new = world_.core().next_entity();
    if (const auto* spawn = std::get_if<sim::Spawn>(&command.action)) {
        if (find_id(spawn->entity.name)) return;
        foreseen_[spawn->entity.name] = {next_id(), static_cast<std::size_t>(&command - queue_.data())};
        foreseen_spawns_.push_back(spawn->entity.name);
    } else if (const auto* remove = std::get_if<sim::Remove>(&command.action)) {
        const sim::EntityDef* old = world_.core().find_entity(remove->target);
        const std::size_t nth_new = static_cast<std::uint32_t>(remove->target) - first_new;
        if (old == nullptr && nth_new >= foreseen_spawns_.size()) return;
        const std::string& name = old != nullptr ? old->name : foreseen_spawns_[nth_new];
        if (find_id(name) == remove->target) foreseen_[name] = {};
    } else if (const auto* set = std::get_if<sim::SetData>(&command.action)) {
        foreseen_data_[set->key] = set->value;
    }
}

void GameWorld::truncate_queue(std::size_t kept) {
    if (kept >= waiting()) return;
    queue_.resize(scripted_ + kept);
    origins_.resize(queue_.size());
    foreseen_.clear();
    foreseen_spawns_.clear();
    foreseen_data_.clear();
    for (const sim::Command& command : queue_) foresee(command);
}

void GameWorld::queue_script() {
    for (; script_done_ < script_.size() && script_[script_done_].tick <= world_.tick(); ++script_done_) {
        queue_.push_back(std::move(script_[script_done_].command));
        origins_.push_back({.sender = "scene"});
        follow_names(protocol::reflect(queue_.back()));
        foresee(queue_.back());
    }
    scripted_ = queue_.size();
}

void GameWorld::follow_names(const protocol::Reflected& value) const {
    if (value.kind() == protocol::Kind::kTable || value.kind() == protocol::Kind::kList) {
        for (std::size_t i = 0; i < value.size(); ++i) follow_names(value[i]);
    } else if (value.kind() == protocol::Kind::kChoice && value.chosen()) {
        follow_names(*value.chosen());
    } else if (const auto* planned = value.as<sim::EntityId>()) {
        const std::size_t nth_spawn = static_cast<std::uint32_t>(*planned) - scene_size_;
        const sim::EntityRecord* placed = scene_entities_.find(*planned);
        // A view is always read-only, but this one is of a command in the queue.
        auto& id = const_cast<sim::EntityId&>(*planned);  // NOLINT(cppcoreguidelines-pro-type-const-cast)
        if (placed != nullptr) {
            id = find_id(placed->def.name).value_or(id);
        } else if (scene_size_ != 0 && nth_spawn < scripted_spawns_.size()) {
            id = find_id(scripted_spawns_[nth_spawn]).value_or(sim::EntityId::kNone);
        }
    }
}

void GameWorld::step(const std::function<double(sim::EntityId seat)>& tick_seen_from) {
    last_step_ = {std::exchange(queue_, {}), std::exchange(origins_, {})};
    foreseen_.clear();
    foreseen_spawns_.clear();
    foreseen_data_.clear();
    for (std::size_t index = 0; index < last_step_.commands.size(); ++index) {
        const CommandOrigin& origin = last_step_.origins[index];
        if (!origin.looks.empty()) last_step_.looks.merge(origin.looks);
        if (!origin.view) continue;
        const double seen = tick_seen_from ? tick_seen_from(origin.view->seat) : static_cast<double>(world_.tick());
        sim::Command& command = last_step_.commands[index];
        command = past_.judge(world_, command, origin.view->tick.value_or(seen), origin.view->seat);
    }
    world_.step(last_step_.commands);
    entity_looks_.add(last_step_.looks);
    last_step_.looks.merge(entity_looks_.follow(last_step_.commands, world_.structure_changes()));
    past_.observe(world_);
    observe();
    queue_script();
}

void GameWorld::observe() {
    const sim::StructureDelta& changes = world_.structure_changes();
    events_.reset();
    names_.learn_names(changes);
    removals_.push_back({.removed_bodies = changes.removed_bodies, .removed_entities = changes.removed_entities});
    if (removals_.size() <= kTicksNamesLast) return;
    names_.forget_names(removals_.front());
    for (const sim::EntityId entity : removals_.front().removed_entities) {
        const bool may_come_back = scene_entities_.find(entity) != nullptr || kept_seats_.contains(entity);
        if (!may_come_back && entity_looks_.forget(entity)) last_step_.forgotten.push_back(entity);
    }
    removals_.pop_front();
}

const std::vector<GameEvent>& GameWorld::events() const {
    if (events_) return *events_;
    std::vector<GameEvent>& events = events_.emplace(events_of(world_.events(), names_));
    for (std::size_t index = 0; index < events.size(); ++index) {
        const auto* refused = std::get_if<sim::RefusedEvent>(&world_.events()[index].what);
        if (refused == nullptr || refused->command >= last_step_.origins.size()) continue;
        const CommandOrigin& origin = last_step_.origins[refused->command];
        events[index] =
            make_event(world_.tick(), "refused",
                       [what = *refused, action = origin.action, sender = origin.sender](JsonWriter& json) {
                           json.field("command", what.command).field("reason", what.reason).field("id", what.id);
                           json.field("action", action).field("sender", sender);
                       });
    }
    for (const sim::DataRecord& item : world_.structure_changes().data) {
        events.push_back(make_event(world_.tick(), "data", [item](JsonWriter& json) {
            json.bytes_field("key", item.key).bytes_field("value", item.value);
        }));
    }
    return events;
}

}  // namespace crumple::server
