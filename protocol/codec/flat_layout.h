// What the encoder, the decoder and the schema printer must agree on.
#pragma once

#include <cstddef>
#include <cstdint>

#include "protocol/codec/type.h"

namespace crumple::protocol {

/// Whether a table or a list holds the value itself, as a scalar or a struct, and not an offset to it.
inline bool is_inline(const Type& type) { return type.is_numeric(); }

/// The bytes that a value takes in its table or list.
inline std::size_t slot_size(const Type& type) { return is_inline(type) ? type.size : sizeof(std::uint32_t); }

inline std::size_t slot_alignment(const Type& type) {
    if (type.kind == Kind::kTuple) return slot_alignment(type.element());
    return type.kind == Kind::kWide ? sizeof(std::int32_t) : slot_size(type);
}

/// FlatBuffers has no list of lists, so each inner list is the only field of a table.
inline bool is_boxed_in_list(const Type& element) { return element.kind == Kind::kList; }

/// Any byte is a value of it, so a list of these is copied whole.
inline bool is_plain_byte(const Type& type) {
    return type.kind == Kind::kInteger && type.size == 1 && type.last == UINT64_MAX;
}

}  // namespace crumple::protocol
