#include "protocol/assets/blob.h"

#include <stdexcept>

#include <fmt/format.h>
#include <sodium.h>

#include "crumple/error.h"
#include "protocol/codec/compression.h"

namespace crumple::protocol {

Digest digest_of(ByteView content) {
    if (sodium_init() < 0) throw std::runtime_error("libsodium could not start");
    Digest digest;
    crypto_generichash(digest.bytes.data(), digest.bytes.size(), content.data(), content.size(), nullptr, 0);
    return digest;
}

std::string to_hex(const Digest& digest) { return fmt::format("{:02x}", fmt::join(digest.bytes, "")); }

Blob make_blob(ByteView content) {
    if (content.size() > kMaxBlobBytes) {
        throw InputError(fmt::format("an asset is over the limit of {} MiB", kMaxBlobBytes >> 20U));
    }
    // A small one is worth a slow level: every client fetches it, and it is compressed once.
    constexpr std::size_t kSmall = std::size_t{32} << 10U;
    return {digest_of(content), compress(content, content.size() < kSmall ? 15 : 5)};
}

Bytes content_of(const Blob& blob) {
    Bytes content = decompress(blob.compressed, kMaxBlobBytes);
    if (digest_of(content) != blob.digest) {
        throw InputError(fmt::format("the asset {} does not fit its hash", to_hex(blob.digest)));
    }
    return content;
}

}  // namespace crumple::protocol
