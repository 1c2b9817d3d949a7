#include "protocol/codec/compression.h"

#include <stdexcept>

#include <fmt/core.h>
#include <zstd.h>

#include "crumple/error.h"

namespace crumple::protocol {

Bytes compress(ByteView bytes, int level) {
    Bytes frame(ZSTD_compressBound(bytes.size()));
    const std::size_t size = ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), level);
    if (ZSTD_isError(size) != 0) throw std::runtime_error(fmt::format("zstd: {}", ZSTD_getErrorName(size)));
    frame.resize(size);
    return frame;
}

Bytes decompress(ByteView frame, std::size_t max_bytes) {
    // A block takes at least 4 bytes, so a claim beyond this is false, and is refused before any memory is taken for
    // it.
    const std::uint64_t most_possible = std::uint64_t{frame.size()} / 4 * ZSTD_BLOCKSIZE_MAX;
    const std::uint64_t stated = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (stated > most_possible || ZSTD_findFrameCompressedSize(frame.data(), frame.size()) != frame.size()) {
        throw InputError("the compressed data is malformed");
    }
    if (stated > max_bytes) {
        throw InputError(fmt::format("the compressed data holds {} bytes, over the limit of {}", stated, max_bytes));
    }
    Bytes bytes(static_cast<std::size_t>(stated));
    if (ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size()) != stated) {
        throw InputError("the compressed data is damaged");
    }
    return bytes;
}

}  // namespace crumple::protocol
