#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

// Every file in a folder of content/built_in is compiled into the program. Terrain is PNG, and the rest text.

namespace crumple::content {

struct BuiltInFile {
    std::string_view folder;
    /// Without its extension.
    std::string_view name;
    std::string_view text;
};

/// In order of folder and name. The build generates its definition.
std::span<const BuiltInFile> built_in_files();

std::optional<std::string_view> built_in_text(std::string_view folder, std::string_view name);
std::vector<std::string_view> built_in_names(std::string_view folder);

}  // namespace crumple::content
