#include "protocol/log/chunks.h"

#include <algorithm>
#include <array>
#include <istream>

#include <fmt/core.h>
#include <xxhash.h>

#include "protocol/codec/compression.h"
#include "protocol/codec/flat.h"
#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

/// The high bit and the line ending show a transfer that took the file for text.
constexpr std::array<std::uint8_t, 8> kSignature = {0x89, 'C', 'R', 'L', 'O', 'G', '\r', '\n'};

/// The frame has a checksum of its own, so that a damaged length cannot pass for a file that was cut off.
constexpr std::size_t kCheckedFrameBytes = 16;
constexpr std::size_t kFrameBytes = kCheckedFrameBytes + sizeof(std::uint64_t);

constexpr int kCompressionLevel = 6;

constexpr std::uint64_t kSectorBytes = 512;

bool are_zeros(ByteView bytes) {
    return std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte == 0; });
}

std::uint64_t checksum(ByteView bytes, std::uint64_t seed) { return XXH64(bytes.data(), bytes.size(), seed); }

}  // namespace

Bytes Chunk::content() const { return decompress(compressed, kMaxBufferBytes); }

DamagedLog Chunk::damage(std::string_view cause) const {
    return DamagedLog{fmt::format("chunk {} at byte {} is damaged: {}", number, offset, cause)};
}

void ChunkWriter::append(Bytes& out, ChunkKind kind, ByteView content) {
    if (!chain_) put(out, kSignature);
    const Bytes compressed = compress(content, kCompressionLevel);
    put(out, static_cast<std::uint32_t>(kind));
    put(out, static_cast<std::uint32_t>(compressed.size()));
    put(out, checksum(compressed, 0));
    chain_ = checksum(ByteView(out).last(kCheckedFrameBytes), chain_.value_or(0));
    put(out, *chain_);
    put(out, compressed);
}

ChunkReader::ChunkReader(std::istream& stream) : stream_(stream), can_seek_(stream.tellg() == 0) {
    const Bytes start = read(kSignature.size());
    if (start.empty()) throw InputError("is empty");
    if (!std::equal(start.begin(), start.end(), kSignature.begin())) {
        throw InputError("is not a Crumple log: its signature, at byte 0, is wrong");
    }
}

std::optional<Chunk> ChunkReader::next() {
    Chunk chunk{.number = chunks_read_ + 1, .offset = bytes_read_, .chain = chain_};
    const Bytes frame = read(kFrameBytes);
    if (frame.size() < kFrameBytes) return std::nullopt;

    WireReader fields(frame);
    chunk.kind = ChunkKind{fields.get<std::uint32_t>()};
    const auto size = fields.get<std::uint32_t>();
    const auto content_checksum = fields.get<std::uint64_t>();
    chain_ = checksum(ByteView(frame).first(kCheckedFrameBytes), chain_);
    if (fields.get<std::uint64_t>() != chain_) {
        if (ends_unwritten(frame, chunk.offset)) return std::nullopt;
        throw chunk.damage("its frame's checksum is wrong, or it does not follow the chunk before it");
    }
    chunk.compressed = read(size);
    if (chunk.compressed.size() < size) return std::nullopt;
    if (checksum(chunk.compressed, 0) != content_checksum) {
        if (ends_unwritten(chunk.compressed, chunk.offset)) return std::nullopt;
        throw chunk.damage("its content's checksum is wrong");
    }
    ++chunks_read_;
    return chunk;
}

bool ChunkReader::ends_unwritten(ByteView last_read, std::uint64_t chunk_offset) {
    const std::uint64_t last_sector = (bytes_read_ - 1) / kSectorBytes * kSectorBytes;
    const std::uint64_t zeros =
        std::min<std::uint64_t>(bytes_read_ - std::max(last_sector, chunk_offset), last_read.size());
    if (!are_zeros(last_read.last(static_cast<std::size_t>(zeros)))) return false;
    while (stream_.good()) {
        if (!are_zeros(read(1 << 16))) return false;
    }
    return true;
}

void ChunkReader::go_to(const Chunk& chunk) {
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(chunk.offset));
    bytes_read_ = chunk.offset;
    chunks_read_ = chunk.number - 1;
    chain_ = chunk.chain;
}

std::vector<Chunk> ChunkReader::find_all(ChunkKind kind) {
    std::vector<Chunk> places;
    for (Chunk place{.number = chunks_read_ + 1, .offset = bytes_read_, .chain = chain_};; go_to(place)) {
        const Bytes frame = read(kFrameBytes);
        if (frame.size() < kFrameBytes) return places;
        WireReader fields(frame);
        const bool is_wanted = ChunkKind{fields.get<std::uint32_t>()} == kind;
        const auto size = fields.get<std::uint32_t>();
        const std::uint64_t chain = checksum(ByteView(frame).first(kCheckedFrameBytes), place.chain);
        if (WireReader(ByteView(frame).subspan(kCheckedFrameBytes)).get<std::uint64_t>() != chain) return places;
        if (is_wanted) places.push_back(place);
        place = {.number = place.number + 1, .offset = bytes_read_ + size, .chain = chain};
    }
}

Bytes ChunkReader::read(std::size_t most) {
    // In pieces, so that memory follows what the stream has and not what a frame claims.
    constexpr std::size_t kPiece = 1 << 20;
    Bytes bytes;
    while (bytes.size() < most && stream_.good()) {
        const std::size_t had = bytes.size();
        bytes.resize(had + std::min(kPiece, most - had));
        stream_.read(reinterpret_cast<char*>(&bytes[had]), static_cast<std::streamsize>(bytes.size() - had));
        bytes.resize(had + static_cast<std::size_t>(stream_.gcount()));
    }
    bytes_read_ += bytes.size();
    if (stream_.bad()) throw InputError(fmt::format("cannot be read past byte {}", bytes_read_));
    return bytes;
}

}  // namespace crumple::protocol
