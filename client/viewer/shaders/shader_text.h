#pragma once

#include <string_view>

namespace crumple::viewer {

/// The text of NAME.glsl in this folder.
const char* shader_text(std::string_view name);

}  // namespace crumple::viewer
