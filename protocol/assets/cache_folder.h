#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "protocol/assets/blob.h"

namespace crumple::protocol {

/// Nothing if it cannot be read, or is over `max_bytes`.
std::optional<Bytes> read_whole_file(const std::filesystem::path& file, std::size_t max_bytes);

/// Files that are named by digests, in a folder that any number of threads and processes share. A file appears whole or
/// not at all, but a crash or a disk can still damage one, so the caller checks what it reads. No failure is an error.
class CacheFolder {
public:
    /// One with no folder holds nothing.
    CacheFolder() = default;
    CacheFolder(std::filesystem::path folder, std::uint64_t limit_bytes);

    /// It counts as a use.
    std::optional<Bytes> read(const Digest& name, std::size_t max_bytes) const;
    void write(const Digest& name, ByteView bytes) const;
    /// Removes the files that were used longest ago, until the rest are within the limit.
    void trim() const;

private:
    std::filesystem::path file_for(const Digest& name) const;

    std::filesystem::path folder_;
    std::uint64_t limit_ = 0;
};

}  // namespace crumple::protocol
