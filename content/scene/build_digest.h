#pragma once

#include <string_view>

namespace crumple::content {

/// Of all the code and built-in files that a bake goes through, and the versions of its compiler and libraries.
std::string_view build_digest();

}  // namespace crumple::content
