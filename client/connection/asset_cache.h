#pragma once

#include <map>
#include <optional>

#include "crumple/client_types.h"
#include "protocol/assets/cache_folder.h"

namespace crumple::client {

/// The blobs that a client need not download: those in the game's packs, and those that it kept in its folder.
/// Any number of clients and processes can share a folder. One that cannot be read or written costs only downloads.
class AssetCache {
public:
    AssetCache() = default;
    /// Throws InputError, naming the file, for a pack that cannot be read.
    explicit AssetCache(const AssetOptions& options);

    /// Only one whose content fits its name.
    std::optional<protocol::Blob> find(const protocol::Digest& digest);
    void keep(const protocol::Blob& blob) const { folder_.write(blob.digest, blob.compressed); }
    /// Removes the files that were used longest ago, until the folder's are within the limit.
    void trim() const { folder_.trim(); }

private:
    protocol::CacheFolder folder_;
    std::map<protocol::Digest, protocol::Bytes> packed_;
};

}  // namespace crumple::client
