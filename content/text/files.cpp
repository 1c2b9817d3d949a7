#include "content/text/files.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

#include <fmt/core.h>

#include "content/text/file_confinement.h"
#include "content/text/source_files.h"
#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

thread_local const FileConfinement* active_confinement = nullptr;

bool begins_with_path(const std::filesystem::path& path, const std::filesystem::path& start) {
    return std::mismatch(start.begin(), start.end(), path.begin(), path.end()).first == start.end();
}

bool lies_under(const std::filesystem::path& file, std::span<const std::filesystem::path> folders) {
    std::error_code error;
    const std::filesystem::path real = weakly_canonical(absolute(file, error), error);
    return !error && std::ranges::any_of(folders, [&](const std::filesystem::path& folder) {
        const std::filesystem::path root = canonical(folder, error);
        return !error && begins_with_path(real, root);
    });
}

void refuse_if_hidden(const std::filesystem::path& file) {
    if (!FileConfinement::hides(file)) return;
    SourceRecorder::note_refusal();
    throw InputError(in_quotes(file.string()) +
                     " is not built in, nor a type, model or image in the folder of the server's scenes");
}

}  // namespace

FileConfinement::FileConfinement(std::vector<std::filesystem::path> folders)
    : folders_(std::move(folders)), outer_(std::exchange(active_confinement, this)) {}

FileConfinement::~FileConfinement() { active_confinement = outer_; }

bool FileConfinement::hides(const std::filesystem::path& file) {
    return active_confinement != nullptr && !active_confinement->allows(file);
}

bool FileConfinement::allows(const std::filesystem::path& file) const {
    // The last four are for a model's materials and buffers.
    constexpr auto kExtensions =
        std::to_array<std::string_view>({".toml", ".crtype", ".gltf", ".glb", ".obj", ".png", ".jpg", ".jpeg", ".webp",
                                         ".ktx2", ".r16", ".raw", ".mtl", ".bin", ".glbin", ".glbuf"});
    if (file.string().find('\0') != std::string::npos) return false;
    if (std::ranges::count(kExtensions, lower_case(file.extension().string())) == 0) return false;
    std::error_code error;
    std::filesystem::path so_far;
    for (const std::filesystem::path& part : absolute(file, error)) {
        if (part == ".." && !may_leave(so_far)) return false;
        so_far /= part;
    }
    return lies_under(file, folders_) && is_regular_file(file, error);
}

bool FileConfinement::may_leave(const std::filesystem::path& folder) const {
    std::error_code error;
    const std::filesystem::path real = canonical(folder, error);
    if (error) return false;
    const auto leads_to = [&](const std::filesystem::path& known) {
        return begins_with_path(absolute(known, error), folder) || begins_with_path(canonical(known, error), real);
    };
    return lies_under(real, folders_) || leads_to(".") || std::ranges::any_of(folders_, leads_to);
}

InputError file_error(const std::filesystem::path& file, std::string_view cause) {
    return InputError{fmt::format("{}: {}", content::printable(file.string()), cause)};
}

std::string read_file(const std::filesystem::path& file, std::size_t max_bytes) {
    refuse_if_hidden(file);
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
    refuse_if_hidden(file);
    if (file.string().find('\0') != std::string::npos) return false;
    const bool inside = lies_under(file, folders);
    if (!inside) SourceRecorder::note_refusal();
    return inside;
}

std::filesystem::path folder_of(const std::filesystem::path& file) {
    return file.has_parent_path() ? file.parent_path() : ".";
}

bool file_exists(const std::filesystem::path& file) {
    std::error_code ignored;
    const bool exists = !FileConfinement::hides(file) && std::filesystem::exists(file, ignored);
    if (!exists) SourceRecorder::note(file, std::nullopt);
    return exists;
}

}  // namespace crumple::content
