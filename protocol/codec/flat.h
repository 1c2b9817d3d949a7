// FlatBuffers for any struct with CRUMPLE_FIELDS. docs/reference/formats.md gives the mapping, and schema.h prints it.
#pragma once

#include <cstddef>

#include "protocol/bytes.h"
#include "protocol/codec/type.h"

namespace crumple::protocol {

inline constexpr std::size_t kMaxBufferBytes = std::size_t{1} << 30;
inline constexpr std::size_t kMaxTableDepth = 64;
/// Offsets may share a target, so a small buffer could describe a huge value. What a buffer decodes to may take this
/// many times its size in memory, and never more than kMaxDecodedBytes.
inline constexpr std::size_t kMaxDecodedRatio = 128;
inline constexpr std::size_t kMaxDecodedBytes = std::size_t{1} << 31;

/// A table's distance to a vtable that it shares is different in each, which leaves a compressor few matches. With one
/// of its own it is larger, and compresses to far less.
enum class Vtables : std::uint8_t { kShared, kOwn };

Bytes encode_table(const Type& type, const void* value, Vtables vtables = Vtables::kShared);
void decode_table(const Type& type, ByteView bytes, void* value);

/// Equal values give equal bytes, on any host. Throws InputError past kMaxBufferBytes.
template <sim::HasFields T>
Bytes encode(const T& value, Vtables vtables = Vtables::kShared) {
    return encode_table(type_of<T>(), &value, vtables);
}

/// Any bytes are safe to pass. It skips fields that it does not know, and throws InputError, which names the field,
/// for anything else that it cannot read. Numbers come back as they were written: their ranges are the caller's to
/// check.
template <sim::HasFields T>
T decode(ByteView bytes) {
    T value{};
    decode_table(type_of<T>(), bytes, &value);
    return value;
}

}  // namespace crumple::protocol
