#include "content/scene/commands.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "content/reading/mistakes.h"
#include "content/scene/tables.h"
#include "sim/math/hash.h"

namespace crumple::content {
namespace {

constexpr std::int64_t kLastTick = std::int64_t{1} << 40;

sim::Command read_action(const Field& command, const Targets& targets) {
    static const Keys names = names_of(action_tables());
    const ActionTable& table = action_tables()[command.one_of(names)];
    return table.read(command[table.name].allow_keys(table.keys), targets);
}

/// The manual's order of kinds, in which shots, pushes and the list of players run among the breakables' commands.
std::size_t kind_rank(const sim::Command& command) {
    const bool runs_with_breakables = std::holds_alternative<sim::Shot>(command.action) ||
                                      std::holds_alternative<sim::Shove>(command.action) ||
                                      std::holds_alternative<sim::SetPlayers>(command.action);
    return runs_with_breakables ? sim::Command{sim::BreakableCommand{}}.action.index() : command.action.index();
}

/// Spawns come in order of name, joints last, and their ids follow that. Queries come in order of where they start, so
/// that their answers can be told apart.
struct SortKey {
    sim::Tick tick = 0;
    bool is_query = false;
    std::size_t kind = 0;
    bool spawns_joint = false;
    std::string_view spawned_name;
    sim::WorldPoint start;
    std::uint64_t hash = 0;
    /// Where the command is in the unsorted list.
    std::size_t index = 0;

    friend auto operator<=>(const SortKey&, const SortKey&) = default;
};

std::optional<sim::WorldPoint> start_of_query(const sim::Command& command) {
    if (const auto* ray = std::get_if<sim::Raycast>(&command.action)) return ray->from;
    if (const auto* sweep = std::get_if<sim::Sweep>(&command.action)) return sweep->from.position;
    if (const auto* overlap = std::get_if<sim::Overlap>(&command.action)) return overlap->pose.position;
    return std::nullopt;
}

/// It sorts keys and not the commands, which are large, and are then hashed only once.
std::vector<sim::TimedCommand> in_running_order(std::vector<sim::TimedCommand> commands) {
    std::vector<SortKey> keys;
    keys.reserve(commands.size());
    for (const auto& [tick, command] : commands) {
        const auto* spawn = std::get_if<sim::Spawn>(&command.action);
        const std::optional<sim::WorldPoint> start = start_of_query(command);
        keys.push_back({.tick = tick,
                        .is_query = start.has_value(),
                        .kind = kind_rank(command),
                        .spawns_joint = spawn != nullptr && spawn->entity.kind.holds<sim::JointDef>(),
                        .spawned_name = spawn != nullptr ? std::string_view(spawn->entity.name) : "",
                        .start = start.value_or(sim::WorldPoint{}),
                        .hash = sim::hash_of(command),
                        .index = keys.size()});
    }
    std::sort(keys.begin(), keys.end());
    std::vector<sim::TimedCommand> sorted;
    sorted.reserve(keys.size());
    for (const SortKey& key : keys) sorted.push_back(std::move(commands[key.index]));
    return sorted;
}

struct PendingCommand {
    sim::Tick tick;
    Field table;
    /// The name that it spawns, if it does.
    std::optional<std::string> spawns;
};

/// In order of tick, with a tick's spawns first, as SortKey has them: each command can then name what exists by
/// then.
std::vector<PendingCommand> in_reading_order(const Field& tables) {
    const Keys keys = names_of(action_tables()) + Keys{"tick"};
    std::vector<PendingCommand> pending;
    for (const Field& table : tables.items()) {
        attempt([&] {
            PendingCommand command{table.allow_keys(keys)["tick"].integer(0, kLastTick), table, std::nullopt};
            for (const char* action : {"spawn", "spawn_breakable", "attach"}) {
                if (const Field name = table[action]["name"]) command.spawns = name.name();
            }
            pending.push_back(std::move(command));
        });
    }
    std::ranges::sort(pending, {}, [](const PendingCommand& command) {
        return std::tuple(command.tick, !command.spawns, static_cast<bool>(command.table["attach"]), command.spawns,
                          command.table.line());
    });
    return pending;
}

}  // namespace

sim::Command parse_command(std::string_view json, const FindEntity& find, protocol::LookSet* looks) {
    return read_live_command({"command", {}, parse_json(json, "command")}, find, looks).command;
}

LiveCommand read_live_command(const Document& document, const FindEntity& find, protocol::LookSet* looks) {
    const Field command(document);
    if (const Field tick = command["tick"]) tick.fail("is not allowed here; the command runs in the next step");
    const Targets targets(find, looks);
    LiveCommand live{
        read_action(command.allow_keys(names_of(action_tables()) + Keys{"seen_by", "seen_tick"}), targets)};
    if (const Field seen_by = command["seen_by"]) {
        const auto& action = live.command.action;
        const auto* shot = std::get_if<sim::Shot>(&action);
        if (shot == nullptr && !std::holds_alternative<sim::Raycast>(action))
            seen_by.fail("is only for a raycast or a shot");
        live.seen_by = targets.entity(seen_by).id;
    }
    if (const Field seen_tick = command["seen_tick"]) {
        if (!live.seen_by) seen_tick.fail("needs seen_by");
        live.seen_tick = seen_tick.integer(0, kLastTick);
    }
    return live;
}

std::vector<sim::TimedCommand> read_commands(const Field& tables, const std::vector<sim::EntityDef>& entities,
                                             protocol::LookSet& looks) {
    std::map<std::string, sim::EntityRecord, std::less<>> spawned;
    const auto find = [&](std::string_view name) -> std::optional<sim::EntityRecord> {
        const auto placed = std::ranges::lower_bound(entities, name, std::less<>(), &sim::EntityDef::name);
        if (placed != entities.end() && placed->name == name) {
            return sim::EntityRecord{static_cast<sim::EntityId>(placed - entities.begin()), *placed};
        }
        const auto later = spawned.find(name);
        return later != spawned.end() ? std::optional(later->second) : std::nullopt;
    };
    const Targets targets(find, &looks);

    std::vector<sim::TimedCommand> commands;
    for (const PendingCommand& pending : in_reading_order(tables)) {
        if (!attempt([&] { commands.push_back({pending.tick, read_action(pending.table, targets)}); })) {
            if (pending.spawns) Mistakes::note_unmade(*pending.spawns);
            continue;
        }
        if (const auto* spawn = std::get_if<sim::Spawn>(&commands.back().command.action)) {
            const auto id = static_cast<sim::EntityId>(entities.size() + spawned.size());
            spawned[spawn->entity.name] = {id, spawn->entity};
        }
    }
    return in_running_order(std::move(commands));
}

}  // namespace crumple::content
