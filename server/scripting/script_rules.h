#pragma once

#include "content/reading/loaded_scene.h"
#include "crumple/rules.h"

namespace crumple::server {

/// Rules that call a Lua script's functions. Throws InputError, naming the file and line, if the script cannot be
/// loaded, or does not know a setting.
std::unique_ptr<Rules> make_script_rules(const content::RulesChoice& choice, std::uint64_t seed);

/// Whether the scene has a script that may find a seat for a player when none is free.
bool script_makes_seats(const content::RulesChoice& choice);

}  // namespace crumple::server
