// Bytes that are named by their hash, so that they can be cached, shipped and checked wherever they come from.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "protocol/bytes.h"
#include "sim/math/fields.h"

namespace crumple::protocol {

/// Before and after decompression.
inline constexpr std::size_t kMaxBlobBytes = std::size_t{512} << 20U;

/// BLAKE2b, since one server must not be able to plant in a cache what another's client would take.
struct Digest {
    std::array<std::uint8_t, 16> bytes{};

    bool operator<(const Digest& other) const { return bytes < other.bytes; }

    CRUMPLE_FIELDS(Digest, bytes)
};

struct Blob {
    /// Of the content before compression, so it does not depend on zstd's version.
    Digest digest;
    Bytes compressed;

    CRUMPLE_FIELDS(Blob, digest, compressed)
};

Digest digest_of(ByteView content);
std::string to_hex(const Digest& digest);

Blob make_blob(ByteView content);
/// Throws InputError unless the content fits the digest.
Bytes content_of(const Blob& blob);

}  // namespace crumple::protocol
