#include "protocol/assets/cache_folder.h"

#include <algorithm>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <sodium.h>

namespace crumple::protocol {
namespace {

/// Of a whole file, and of one that is still being written. Nothing else in the folder is ever removed.
constexpr std::string_view kBlobExtension = ".crblob";
constexpr std::string_view kPartialExtension = ".crpart";

}  // namespace

std::optional<Bytes> read_whole_file(const std::filesystem::path& file, std::size_t max_bytes) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error || size > max_bytes) return std::nullopt;
    Bytes bytes(static_cast<std::size_t>(size));
    std::ifstream stream(file, std::ios::binary);
    stream.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    return stream ? std::optional(std::move(bytes)) : std::nullopt;
}

CacheFolder::CacheFolder(std::filesystem::path folder, std::uint64_t limit_bytes)
    : folder_(std::move(folder)), limit_(limit_bytes) {}

std::filesystem::path CacheFolder::file_for(const Digest& name) const {
    return folder_ / (to_hex(name) + std::string(kBlobExtension));
}

std::optional<Bytes> CacheFolder::read(const Digest& name, std::size_t max_bytes) const {
    if (folder_.empty()) return std::nullopt;
    std::error_code ignored;
    std::filesystem::last_write_time(file_for(name), std::filesystem::file_time_type::clock::now(), ignored);
    return read_whole_file(file_for(name), max_bytes);
}

void CacheFolder::write(const Digest& name, ByteView bytes) const {
    if (folder_.empty() || sodium_init() < 0) return;
    std::error_code error;
    std::filesystem::create_directories(folder_, error);
    Digest unique;
    randombytes_buf(unique.bytes.data(), unique.bytes.size());
    const std::filesystem::path partial = folder_ / (to_hex(unique) + std::string(kPartialExtension));
    std::ofstream stream(partial, std::ios::binary);
    stream.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    stream.close();
    if (stream) std::filesystem::rename(partial, file_for(name), error);
    if (!stream || error) std::filesystem::remove(partial, error);
}

void CacheFolder::trim() const {
    if (folder_.empty()) return;
    struct Kept {
        std::filesystem::file_time_type used;
        std::uintmax_t bytes = 0;
        std::filesystem::path file;
    };
    std::vector<Kept> files;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder_, error), end; !error && entry != end;
         entry.increment(error)) {
        const std::filesystem::path extension = entry->path().extension();
        if (extension != kBlobExtension && extension != kPartialExtension) continue;
        std::error_code gone;
        const Kept kept{entry->last_write_time(gone), entry->file_size(gone), entry->path()};
        if (!gone) files.push_back(kept);
    }
    std::ranges::sort(files, std::greater{}, &Kept::used);
    std::uintmax_t total = 0;
    for (const Kept& kept : files) {
        total += kept.bytes;
        if (total > limit_) std::filesystem::remove(kept.file, error);
    }
}

}  // namespace crumple::protocol
