#include "client/connection/asset_cache.h"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include "crumple/error.h"
#include "protocol/assets/asset_pack.h"
#include "protocol/codec/flat.h"
#include "protocol/transport/crypto.h"

namespace crumple::client {
namespace {

namespace fs = std::filesystem;

/// Of a blob's file, and of one that is still being written. Nothing else in the folder is ever removed.
constexpr std::string_view kBlobExtension = ".crblob";
constexpr std::string_view kPartialExtension = ".crpart";

fs::path utf8_path(const std::string& text) { return std::u8string(text.begin(), text.end()); }

std::optional<protocol::Bytes> read_whole(const fs::path& file, std::size_t max_bytes) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(file, error);
    if (error || size > max_bytes) return std::nullopt;
    protocol::Bytes bytes(size);
    std::ifstream stream(file, std::ios::binary);
    stream.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    return stream ? std::optional(std::move(bytes)) : std::nullopt;
}

bool is_intact(const protocol::Blob& blob) {
    try {
        content_of(blob);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

AssetCache::AssetCache(const AssetOptions& options)
    : folder_(utf8_path(options.cache_folder)), limit_(options.cache_limit_bytes) {
    for (const std::string& name : options.packs) {
        const std::optional<protocol::Bytes> file = read_whole(utf8_path(name), protocol::kMaxBufferBytes);
        if (!file) throw InputError(name + ": cannot be read, or is over the limit of 1 GiB for a pack");
        try {
            protocol::AssetPack pack = protocol::read_pack(*file);
            for (protocol::Blob& blob : pack.blobs) packed_[blob.digest] = std::move(blob.compressed);
        } catch (const InputError& error) {
            throw InputError(name + ": " + error.what());
        }
    }
}

fs::path AssetCache::file_for(const protocol::Digest& digest) const {
    return folder_ / (to_hex(digest) + std::string(kBlobExtension));
}

std::optional<protocol::Blob> AssetCache::find(const protocol::Digest& digest) {
    if (const auto packed = packed_.find(digest); packed != packed_.end()) {
        if (protocol::Blob blob{digest, packed->second}; is_intact(blob)) return blob;
    }
    if (folder_.empty()) return std::nullopt;
    std::optional<protocol::Bytes> bytes = read_whole(file_for(digest), protocol::kMaxBlobBytes);
    if (!bytes) return std::nullopt;
    protocol::Blob blob{digest, std::move(*bytes)};
    if (!is_intact(blob)) return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(file_for(digest), fs::file_time_type::clock::now(), ignored);
    return blob;
}

void AssetCache::keep(const protocol::Blob& blob) {
    if (folder_.empty()) return;
    std::error_code error;
    fs::create_directories(folder_, error);
    const fs::path partial = folder_ / fmt::format("{:016x}{}", protocol::random_id(), kPartialExtension);
    std::ofstream stream(partial, std::ios::binary);
    stream.write(reinterpret_cast<const char*>(blob.compressed.data()), std::ssize(blob.compressed));
    stream.close();
    if (stream) fs::rename(partial, file_for(blob.digest), error);
    if (!stream || error) fs::remove(partial, error);
}

void AssetCache::trim() const {
    if (folder_.empty()) return;
    struct Kept {
        fs::file_time_type used;
        std::uintmax_t bytes = 0;
        fs::path file;
    };
    std::vector<Kept> files;
    std::error_code error;
    for (fs::directory_iterator entry(folder_, error), end; !error && entry != end; entry.increment(error)) {
        const fs::path extension = entry->path().extension();
        if (extension != kBlobExtension && extension != kPartialExtension) continue;
        std::error_code gone;
        const Kept kept{entry->last_write_time(gone), entry->file_size(gone), entry->path()};
        if (!gone) files.push_back(kept);
    }
    std::ranges::sort(files, std::greater{}, &Kept::used);
    std::uintmax_t total = 0;
    for (const Kept& kept : files) {
        total += kept.bytes;
        if (total > limit_) fs::remove(kept.file, error);
    }
}

}  // namespace crumple::client
