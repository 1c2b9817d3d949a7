// Tests of a game that are themselves written in Lua, on a Playtest.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace crumple::server {

struct LuaTestHooks {
    /// After each, with its error if it has failed.
    std::function<void(const std::string& name, const std::optional<std::string>& error)> on_result;
    /// What the tests or the game's script print.
    std::function<void(const std::string& line)> on_output;
};

/// Runs each global function whose name starts with test_, in order of name. Throws InputError if the file cannot be
/// loaded, or has none.
void run_lua_tests(const std::filesystem::path& file, const LuaTestHooks& hooks);

}  // namespace crumple::server
