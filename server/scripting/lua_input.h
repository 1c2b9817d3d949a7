// A player's input as a script sees it. It is asked for in every tick for every player, so a field is made only when
// it is read. Each of these may raise a Lua error.
#pragma once

#include "content/text/value.h"
#include "crumple/client_types.h"
#include "protocol/replication/control_locks.h"

struct lua_State;

namespace crumple::server {

void push_input(lua_State* lua, const Input& input);

struct EditedInput {
    Input input;
    /// Those that the script has set without first reading them.
    protocol::ControlSet forced = 0;
};
/// Of what push_input() has left at this place of the stack.
EditedInput edited_input(lua_State* lua, int index);

/// From a table of some of its fields. Throws InputError for another key, or a value of the wrong type.
Input input_of(const content::Value& table);

}  // namespace crumple::server
