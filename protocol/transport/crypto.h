#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/bytes.h"

namespace crumple::protocol {

using Key = std::array<std::uint8_t, 32>;
using LongNonce = std::array<std::uint8_t, 24>;
inline constexpr std::size_t kMacBytes = 16;

void fill_random(std::span<std::uint8_t> bytes);
Key random_key();
std::uint64_t random_id();

/// ChaCha20-Poly1305 under a counter, which must never repeat for one key. The result ends with the MAC.
Bytes seal(ByteView plain, ByteView associated, std::uint64_t sequence, const Key& key);
std::optional<Bytes> unseal(ByteView sealed, ByteView associated, std::uint64_t sequence, const Key& key);

/// XChaCha20-Poly1305, whose nonce is long enough to be drawn at random.
Bytes seal(ByteView plain, ByteView associated, const LongNonce& nonce, const Key& key);
std::optional<Bytes> unseal(ByteView sealed, ByteView associated, const LongNonce& nonce, const Key& key);

/// BLAKE2b. Without the key, the result says nothing of the bytes.
Key keyed_hash(ByteView bytes, const Key& key);

/// Takes a time that reveals neither where the two differ nor whether their lengths do.
bool secrets_equal(std::string_view a, std::string_view b);

std::string to_base64(ByteView bytes);
/// White space is ignored. Empty if the text is not padded, standard Base64.
std::optional<Bytes> from_base64(std::string_view text);
std::optional<Bytes> from_hex(std::string_view text);

}  // namespace crumple::protocol
