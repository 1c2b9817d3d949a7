#include "protocol/transport/crypto.h"

#include <stdexcept>

#include <sodium.h>

#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

void start_sodium() {
    static const bool started = sodium_init() >= 0;
    if (!started) {
        throw std::runtime_error("libsodium could not start");
    }
}

Bytes counter_nonce(std::uint64_t sequence) {
    Bytes nonce(4);
    put(nonce, sequence);
    return nonce;
}

template <class Encrypt>
Bytes seal_with(Encrypt encrypt, ByteView plain, ByteView associated, ByteView nonce, const Key& key) {
    start_sodium();
    Bytes sealed(plain.size() + kMacBytes);
    encrypt(sealed.data(), nullptr, plain.data(), plain.size(), associated.data(), associated.size(), nullptr,
            nonce.data(), key.data());
    return sealed;
}

template <class Decrypt>
std::optional<Bytes> unseal_with(Decrypt decrypt, ByteView sealed, ByteView associated, ByteView nonce,
                                 const Key& key) {
    start_sodium();
    if (sealed.size() < kMacBytes) {
        return std::nullopt;
    }
    Bytes plain(sealed.size() - kMacBytes);
    if (decrypt(plain.data(), nullptr, nullptr, sealed.data(), sealed.size(), associated.data(), associated.size(),
                nonce.data(), key.data()) != 0) {
        return std::nullopt;
    }
    return plain;
}

template <class Decode, class... Variant>
std::optional<Bytes> decode_with(Decode decode, std::string_view text, Variant... variant) {
    Bytes bytes(text.size() + 1);
    std::size_t size = 0;
    if (decode(bytes.data(), bytes.size(), text.data(), text.size(), " \t\r\n", &size, nullptr, variant...) != 0) {
        return std::nullopt;
    }
    bytes.resize(size);
    return bytes;
}

Key digest(std::string_view text) {
    Key hash{};
    crypto_generichash(hash.data(), hash.size(), reinterpret_cast<const std::uint8_t*>(text.data()), text.size(),
                       nullptr, 0);
    return hash;
}

}  // namespace

void fill_random(std::span<std::uint8_t> bytes) {
    start_sodium();
    randombytes_buf(bytes.data(), bytes.size());
}

Key random_key() {
    Key key{};
    fill_random(key);
    return key;
}

std::uint64_t random_id() {
    const Key bytes = random_key();
    return WireReader(bytes).get<std::uint64_t>();
}

Bytes seal(ByteView plain, ByteView associated, std::uint64_t sequence, const Key& key) {
    return seal_with(crypto_aead_chacha20poly1305_ietf_encrypt, plain, associated, counter_nonce(sequence), key);
}

std::optional<Bytes> unseal(ByteView sealed, ByteView associated, std::uint64_t sequence, const Key& key) {
    return unseal_with(crypto_aead_chacha20poly1305_ietf_decrypt, sealed, associated, counter_nonce(sequence), key);
}

Bytes seal(ByteView plain, ByteView associated, const LongNonce& nonce, const Key& key) {
    return seal_with(crypto_aead_xchacha20poly1305_ietf_encrypt, plain, associated, nonce, key);
}

std::optional<Bytes> unseal(ByteView sealed, ByteView associated, const LongNonce& nonce, const Key& key) {
    return unseal_with(crypto_aead_xchacha20poly1305_ietf_decrypt, sealed, associated, nonce, key);
}

Key keyed_hash(ByteView bytes, const Key& key) {
    start_sodium();
    Key hash{};
    crypto_generichash(hash.data(), hash.size(), bytes.data(), bytes.size(), key.data(), key.size());
    return hash;
}

bool secrets_equal(std::string_view a, std::string_view b) {
    start_sodium();
    return crypto_verify_32(digest(a).data(), digest(b).data()) == 0;
}

std::string to_base64(ByteView bytes) {
    std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
    sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(), sodium_base64_VARIANT_ORIGINAL);
    text.pop_back();
    return text;
}

std::optional<Bytes> from_base64(std::string_view text) {
    return decode_with(sodium_base642bin, text, sodium_base64_VARIANT_ORIGINAL);
}

std::optional<Bytes> from_hex(std::string_view text) { return decode_with(sodium_hex2bin, text); }

}  // namespace crumple::protocol
