#pragma once

#include <string_view>

#include "content/reading/loaded_scene.h"

namespace crumple::content {

struct Document;

/// Reads and bakes a built-in scene or a TOML file. Throws InputError, naming the file, line and key.
LoadedScene load_scene(std::string_view name_or_path);
LoadedScene load_scene(const Document& document);

}  // namespace crumple::content
