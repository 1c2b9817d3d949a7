#pragma once

#include <span>
#include <string>

#include "protocol/codec/type.h"

namespace crumple::protocol {

/// The FlatBuffers schema of what encode() writes for these tables and all that they contain.
std::string print_schema(std::span<const TypeLink> roots);

}  // namespace crumple::protocol
