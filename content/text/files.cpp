#include "content/text/files.h"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include "content/text/source_files.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {

InputError file_error(const std::filesystem::path& file, std::string_view cause) {
    return InputError{fmt::format("{}: {}", content::printable(file.string()), cause)};
}

std::string read_file(const std::filesystem::path& file, std::size_t max_bytes) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(file, error);
    if (status.type() == std::filesystem::file_type::not_found || file.string().find('\0') != std::string::npos) {
        SourceRecorder::note(file, std::nullopt);
        throw file_error(file, "no such file");
    }
    const auto refusal = [&](std::string_view cause) {
        SourceRecorder::note_refusal();
        return file_error(file, cause);
    };
    if (error) throw refusal(error.message());
    if (is_directory(status)) throw refusal("is a folder, not a file");
    // A pipe or a device could block for ever.
    if (!is_regular_file(status)) throw refusal("is not a regular file");

    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error) throw refusal(error.message());
    if (size > max_bytes) throw refusal(fmt::format("is larger than the limit of {} MiB", max_bytes >> 20));
    std::string bytes(static_cast<std::size_t>(size), '\0');
    std::ifstream stream(file, std::ios::binary);
    if (!stream.read(bytes.data(), static_cast<std::streamsize>(size))) throw refusal("cannot be read");
    SourceRecorder::note(file, bytes);
    return bytes;
}

std::filesystem::path resolve_path(const std::filesystem::path& folder, std::string_view reference) {
    std::string path(reference);
    std::ranges::replace(path, '\\', '/');
    return folder / path;
}

bool is_inside(const std::filesystem::path& file, std::span<const std::filesystem::path> folders) {
    if (file.string().find('\0') != std::string::npos) return false;
    std::error_code error;
    const std::filesystem::path real = weakly_canonical(absolute(file, error), error);
    const bool inside = !error && std::ranges::any_of(folders, [&](const std::filesystem::path& folder) {
        const std::filesystem::path root = canonical(folder, error);
        return !error && std::mismatch(root.begin(), root.end(), real.begin(), real.end()).first == root.end();
    });
    if (!inside) SourceRecorder::note_refusal();
    return inside;
}

std::filesystem::path folder_of(const std::filesystem::path& file) {
    return file.has_parent_path() ? file.parent_path() : ".";
}

bool file_exists(const std::filesystem::path& file) {
    std::error_code ignored;
    const bool exists = std::filesystem::exists(file, ignored);
    if (!exists) SourceRecorder::note(file, std::nullopt);
    return exists;
}

}  // namespace crumple::content
