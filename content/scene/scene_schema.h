#pragma once

#include <string>

namespace crumple::content {

/// A JSON Schema of scenes, for editors. Its keys are the readers' own, and built_in/api/scene_keys.toml describes
/// them.
std::string scene_schema();

}  // namespace crumple::content
