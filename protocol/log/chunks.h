// A log's framing: a signature, then compressed chunks whose checksums form a chain. docs/reference/formats.md has the
// bytes.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string_view>
#include <vector>

#include "crumple/error.h"
#include "protocol/bytes.h"

namespace crumple::protocol {

enum class ChunkKind : std::uint32_t { kHeader = 1, kAssets, kCheckpoint, kTicks, kEnd };

/// The bytes are a log's, but not those that were written. The text names the place.
class DamagedLog : public InputError {
public:
    using InputError::InputError;
};

struct Chunk {
    ChunkKind kind{};
    /// Counted from 1.
    std::uint64_t number = 0;
    std::uint64_t offset = 0;
    /// What its frame's checksum was seeded with.
    std::uint64_t chain = 0;
    Bytes compressed;

    Bytes content() const;
    DamagedLog damage(std::string_view cause) const;
};

class ChunkWriter {
public:
    /// Adds a chunk to `out`, after the signature if it is the first.
    void append(Bytes& out, ChunkKind kind, ByteView content);

private:
    std::optional<std::uint64_t> chain_;
};

class ChunkReader {
public:
    /// Throws InputError if the stream does not begin with the signature.
    explicit ChunkReader(std::istream& stream);

    /// Nothing, if the stream ends before another whole chunk. Throws DamagedLog if a checksum is wrong.
    std::optional<Chunk> next();

    /// Makes the chunk that had this number, offset and chain the next. The stream must be able to seek.
    void go_to(const Chunk& chunk);
    bool can_seek() const { return can_seek_; }
    /// The places of the chunks of this kind, from here to the end or to a frame that is wrong. It reads only frames,
    /// and so must be followed by go_to().
    std::vector<Chunk> find_all(ChunkKind kind);

    std::uint64_t bytes_read() const { return bytes_read_; }

private:
    Bytes read(std::size_t most);
    /// After a power cut a file can have its new length without its new bytes. It then reads as zeros to its end, from
    /// the start of a write or of a sector. That is a log that was cut off, and not a damaged one.
    bool ends_unwritten(ByteView last_read, std::uint64_t chunk_offset);

    std::istream& stream_;
    bool can_seek_;
    std::uint64_t bytes_read_ = 0;
    std::uint64_t chunks_read_ = 0;
    std::uint64_t chain_ = 0;
};

}  // namespace crumple::protocol
