#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/math/fields.h"

namespace crumple::content {

inline constexpr std::size_t kMaxScriptBytes = 4 << 20;
inline constexpr std::size_t kMaxModules = 256;

struct Script {
    /// From the first script's folder, such as "ai/path.lua".
    std::string file;
    std::string source;

    CRUMPLE_FIELDS(Script, file, source)
};

/// "ai/path.lua" for "ai.path". Empty for a name that could lead out of the folder.
std::string file_of_module(std::string_view name);

/// A Lua script, and then each module beside it that any of them names in a call such as require "ai.path". Throws
/// InputError, naming the file.
std::vector<Script> read_scripts(const std::filesystem::path& file);

}  // namespace crumple::content
