#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace crumple::content {

/// The bytes of a regular file. Throws InputError, naming the file, if it is missing, unreadable or over `max_bytes`.
std::string read_file(const std::filesystem::path& file, std::size_t max_bytes);

/// The file that `reference` means when a file in `folder` names it. Backslashes may separate folders, as on Windows.
std::filesystem::path resolve_path(const std::filesystem::path& folder, std::string_view reference);

bool file_exists(const std::filesystem::path& file);

}  // namespace crumple::content
