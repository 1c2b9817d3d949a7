#pragma once

#include <string>

#include "server/replay/named_json.h"
#include "sim/core/command.h"

namespace crumple::server {

/// As a scene spells it. One that no scene can give has the name of its struct, such as "play_character".
std::string action_name(const sim::Command& command);

/// An object of its fields.
void write_action(JsonWriter& json, const sim::Command& command, const NamedJson& named);

}  // namespace crumple::server
