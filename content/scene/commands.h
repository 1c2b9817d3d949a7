#pragma once

#include <string_view>
#include <vector>

#include "content/scene/targets.h"
#include "sim/world/scene.h"

namespace crumple::content {

/// Reads one command without a tick, such as {"repair": {"target": "car"}}. Throws InputError, naming the key.
sim::Command parse_command(std::string_view json, const FindEntity& find, protocol::LookSet* looks = nullptr);

/// Reads a scene's [[command]] tables, in an order that depends only on what they say. `entities` are in order of name.
std::vector<sim::TimedCommand> read_commands(const Field& tables, const std::vector<sim::EntityDef>& entities,
                                             protocol::LookSet& looks);

}  // namespace crumple::content
