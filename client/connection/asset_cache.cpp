#include "client/connection/asset_cache.h"

#include <filesystem>
#include <string>
#include <utility>

#include "crumple/error.h"
#include "protocol/assets/asset_pack.h"
#include "protocol/codec/flat.h"

namespace crumple::client {
namespace {

std::filesystem::path utf8_path(const std::string& text) { return std::u8string(text.begin(), text.end()); }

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
    : folder_(utf8_path(options.cache_folder), options.cache_limit_bytes) {
    for (const std::string& name : options.packs) {
        const std::optional<protocol::Bytes> file =
            protocol::read_whole_file(utf8_path(name), protocol::kMaxBufferBytes);
        if (!file) throw InputError(name + ": cannot be read, or is over the limit of 1 GiB for a pack");
        try {
            protocol::AssetPack pack = protocol::read_pack(*file);
            for (protocol::Blob& blob : pack.blobs) packed_[blob.digest] = std::move(blob.compressed);
        } catch (const InputError& error) {
            throw InputError(name + ": " + error.what());
        }
    }
}

std::optional<protocol::Blob> AssetCache::find(const protocol::Digest& digest) {
    if (const auto packed = packed_.find(digest); packed != packed_.end()) {
        if (protocol::Blob blob{digest, packed->second}; is_intact(blob)) return blob;
    }
    std::optional<protocol::Bytes> bytes = folder_.read(digest, protocol::kMaxBlobBytes);
    if (!bytes) return std::nullopt;
    protocol::Blob blob{digest, std::move(*bytes)};
    if (!is_intact(blob)) return std::nullopt;
    return blob;
}

}  // namespace crumple::client
