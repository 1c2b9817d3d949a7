// crumple::Game and its events, as a script sees them. Each of these may raise a Lua error.
#pragma once

#include <functional>

#include "crumple/rules.h"

struct lua_State;

namespace crumple::server {

/// Gives the game whenever a script uses it. It must outlive the Lua state.
using GameSource = std::function<Game()>;

void push_game(lua_State* lua, const GameSource& source);
void push_event(lua_State* lua, const GameEvent& event);
/// Throws InputError for one that a script is never told of.
void require_event_type(std::string_view type);
void push_player(lua_State* lua, const Player& player);

/// In order of name.
std::vector<std::string_view> names_of_game_methods();

}  // namespace crumple::server
