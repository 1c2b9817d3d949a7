#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "crumple/error.h"

namespace crumple::content {

/// The bytes of a regular file. Throws InputError, naming the file, if it is missing, unreadable or over `max_bytes`.
std::string read_file(const std::filesystem::path& file, std::size_t max_bytes);

/// The file that `reference` means when a file in `folder` names it. Backslashes may separate folders, as on Windows.
std::filesystem::path resolve_path(const std::filesystem::path& folder, std::string_view reference);

bool file_exists(const std::filesystem::path& file);

/// Whether `file` lies under one of the folders, with every link resolved. It need not exist.
bool is_inside(const std::filesystem::path& file, std::span<const std::filesystem::path> folders);

/// The folder that holds `file`, which is "." for a bare name.
std::filesystem::path folder_of(const std::filesystem::path& file);

/// "FILE: cause".
InputError file_error(const std::filesystem::path& file, std::string_view cause);

/// Runs `action`, and puts the file's name before any InputError's text.
template <class Action>
auto about_file(const std::filesystem::path& file, const Action& action) {
    try {
        return action();
    } catch (const InputError& error) {
        throw file_error(file, error.what());
    }
}

}  // namespace crumple::content
