// What `crumple fracture` writes. docs/reference/formats.md has the bytes.
#pragma once

#include <string>
#include <vector>

#include "protocol/assets/look.h"
#include "protocol/codec/type.h"
#include "sim/breakables/breakable_type.h"

namespace crumple::protocol {

struct TypeFile {
    sim::BreakableType type;
    /// The name of each SurfaceId in the type.
    std::vector<std::string> surfaces;
    Look look;

    CRUMPLE_FIELDS(TypeFile, type, surfaces, look)
};

Bytes write_type_file(const TypeFile& file);

/// Whether the bytes start as a type file does, whatever follows.
bool is_type_file(ByteView bytes);

/// Any bytes are safe to pass. Throws InputError unless they are whole, of a known format and consistent. The type's
/// shapes are checked only when a Blueprint is built of it.
TypeFile read_type_file(ByteView bytes);

}  // namespace crumple::protocol

CRUMPLE_DECLARE_TYPE(crumple::protocol::TypeFile);
