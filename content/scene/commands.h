#pragma once

#include <string_view>
#include <vector>

#include "content/reading/targets.h"
#include "sim/world/scene.h"

namespace crumple::content {

/// Reads one command without a tick, such as {"repair": {"target": "car"}}. Throws InputError, naming the key.
sim::Command parse_command(std::string_view json, const FindEntity& find, protocol::LookSet* looks = nullptr);

/// A command as a running session takes it. A ray may add whose view it is to meet, and of which tick.
struct LiveCommand {
    sim::Command command;
    std::optional<sim::EntityId> seen_by;
    std::optional<sim::Tick> seen_tick;
};

/// As parse_command(), with the keys seen_by and seen_tick.
LiveCommand read_live_command(const Document& document, const FindEntity& find, protocol::LookSet* looks);

/// Reads a scene's [[command]] tables, in an order that depends only on what they say. `entities` are in order of name.
std::vector<sim::TimedCommand> read_commands(const Field& tables, const std::vector<sim::EntityDef>& entities,
                                             protocol::LookSet& looks);

}  // namespace crumple::content
