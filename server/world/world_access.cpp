#include <charconv>
#include <cmath>

#include "protocol/replication/real_numbers.h"
#include "server/world/entity_queries.h"
#include "server/world/resetter.h"
#include "server/world/respawning.h"
#include "server/world/world_commands.h"
#include "sim/core/world_core.h"

namespace crumple {
namespace {

using protocol::real;
using server::GameWorld;

std::vector<double> rotation_of(const EntityPose& pose) {
    const auto [x, y, z, w] = pose.rotation;
    const double size = std::sqrt(x * x + y * y + z * z + w * w);
    if (!std::isnormal(size)) throw InputError("a rotation must be a quaternion that is not zero");
    return {x / size, y / size, z / size, w / size};
}

std::vector<sim::EntityId> ids_of(const GameWorld& world, const std::vector<std::string>& names) {
    std::vector<sim::EntityId> ids;
    for (const std::string& name : names) {
        if (const auto id = world.world().find_entity(name)) ids.push_back(*id);
    }
    return ids;
}

}  // namespace

std::int64_t WorldAccess::tick() const { return game_world().world().tick(); }
int WorldAccess::tick_rate() const { return game_world().world().settings().tick_rate; }
std::array<double, 3> WorldAccess::gravity() const { return real(game_world().world().core().gravity()); }
std::string WorldAccess::data(const std::string& key) const { return game_world().data(key); }
std::vector<std::string> WorldAccess::data_keys(std::string_view prefix) const {
    return game_world().data_keys(prefix);
}

void WorldAccess::set_data(const std::string& key, const std::string& value) {
    attempt("set_data", [&] {
        server::check_data(key, value);
        if (game_world().data(key) != value)
            server::submit_for_rules(game_world(), {sim::SetData{key, value}}, "set_data");
        return true;
    });
}

std::int64_t WorldAccess::integer(const std::string& key) const {
    const std::string& text = game_world().data(key);
    std::int64_t value = 0;
    return std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size() ? value : 0;
}

void WorldAccess::set_integer(const std::string& key, std::int64_t value) { set_data(key, std::to_string(value)); }

std::vector<std::string> WorldAccess::entities(std::string_view tag) const {
    std::vector<std::string> names;
    for (const auto& [id, entity] : game_world().world().structure().entities()) {
        if (tag.empty() || std::ranges::count(entity.def.tags, tag) != 0) names.push_back(entity.def.name);
    }
    return names;
}

std::optional<EntityState> WorldAccess::find(std::string_view entity) const {
    const sim::World& world = game_world().world();
    const std::optional<sim::EntityId> id = world.find_entity(entity);
    return id ? std::optional(server::state_of(world, *id)) : std::nullopt;
}

std::optional<EntityDetails> WorldAccess::inspect(std::string_view entity) const {
    const sim::World& world = game_world().world();
    const std::optional<sim::EntityId> id = world.find_entity(entity);
    return id ? std::optional(server::details_of(world, *id)) : std::nullopt;
}

std::optional<RayResult> WorldAccess::raycast(const std::array<double, 3>& from, const std::array<double, 3>& to,
                                              std::string_view ignore) const {
    if (from == to) return std::nullopt;
    const bool is_there = game_world().world().find_entity(ignore).has_value();
    return raycast({.from = from, .to = to, .ignore = std::string(is_there ? ignore : "")});
}

std::optional<RayResult> WorldAccess::raycast(const commands::Raycast& ray) const {
    return server::answer_raycast(game_world().world(), ray);
}

std::optional<RayResult> WorldAccess::sweep(const commands::Sweep& path) const {
    return server::answer_sweep(game_world().world(), path);
}

std::vector<std::string> WorldAccess::overlap(const commands::Overlap& volume) const {
    return server::answer_overlap(game_world().world(), volume);
}

bool WorldAccess::command(const Command& action) {
    const content::Value& value = action.value();
    return attempt(server::action_of(value), [&] { return submit(value), true; }, server::query_id_in(value));
}

bool WorldAccess::command(std::string_view json) {
    return attempt("", [&] { return command(Command(content::parse_json(json, "command"))); });
}

bool WorldAccess::spawn(const std::string& name, std::string_view like, const EntityPose& pose) {
    return game_world().find_id(like) && attempt("spawn", [&] {
               return command(commands::Spawn{name, std::string(like), pose.position, rotation_of(pose)});
           });
}

bool WorldAccess::remove(std::string_view entity) {
    return game_world().find_id(entity) && command(commands::Remove{std::string(entity)});
}

bool WorldAccess::repair(std::string_view entity) {
    const std::optional<sim::EntityId> id = game_world().find_id(entity);
    return id && attempt("repair",
                         [&] { return server::submit_for_rules(game_world(), {sim::Repair{*id}}, "repair"), true; });
}

bool WorldAccess::teleport(std::string_view entity, const EntityPose& pose) {
    const std::optional<sim::EntityId> id = game_world().find_id(entity);
    return id && attempt("teleport", [&] {
               if (!command(commands::Teleport{std::string(entity), pose.position, rotation_of(pose)})) return false;
               const sim::WorldCore& core = game_world().world().core();
               const sim::Body* body = core.dynamics().find(core.main_body(*id));
               if (body == nullptr || !body->is_static())
                   server::submit_for_rules(game_world(), {sim::SetVelocity{*id}}, "teleport");
               return true;
           });
}

bool WorldAccess::reset(std::string_view entity) {
    return attempt("reset", [&] { return server::Resetter(game_world(), "rules").reset(entity); });
}

void WorldAccess::reset_all() {
    attempt("reset", [&] { return server::Resetter(game_world(), "rules").reset_all(), true; });
}

void WorldAccess::reset_scene() {
    attempt("reset", [&] { return server::Resetter(game_world(), "rules").reset_scene(seat_names()), true; });
}

bool WorldAccess::respawn(std::string_view entity) {
    GameWorld& game = game_world();
    const sim::World& world = game.world();
    const std::optional<sim::EntityId> id = world.find_entity(entity);
    const sim::Body* body = id ? world.core().dynamics().find(world.core().main_body(*id)) : nullptr;
    if (body == nullptr || body->is_static() || game.find_id(entity) != id) return reset(entity);
    return attempt("respawn", [&] {
        const sim::Pose start = server::clear_start(world, *id, ids_of(game, seat_names()), game.queue());
        server::Resetter(game, "rules").release(*id);
        for (const sim::Command& step :
             {sim::Command{sim::Repair{*id}}, {sim::Teleport{*id, start}}, {sim::SetVelocity{*id}}})
            server::submit_for_rules(game, step, "respawn");
        return true;
    });
}

}  // namespace crumple
