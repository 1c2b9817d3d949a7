#pragma once

#include <string_view>
#include <vector>

#include "content/reading/loaded_scene.h"

namespace crumple::content {

class BakeCache;
struct Document;

/// Reads and bakes a built-in scene or a TOML file. Throws InputError, naming the file, line and key.
/// A file's bake comes from the user's cache, or from the one given, if that has it.
LoadedScene load_scene(std::string_view name_or_path);
LoadedScene load_scene(std::string_view name_or_path, const BakeCache& cache);
LoadedScene load_scene(const Document& document);

/// The tables and keys at the top of a scene.
std::vector<std::string_view> scene_keys();

}  // namespace crumple::content
