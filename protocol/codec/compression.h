#pragma once

#include <cstddef>

#include "protocol/bytes.h"

namespace crumple::protocol {

/// One zstd frame, which states its content's size. `level` is zstd's: 1 is fastest and 19 smallest.
Bytes compress(ByteView bytes, int level = 3);

/// Throws InputError unless `frame` is exactly one frame that states a size of at most `max_bytes`, and has it.
Bytes decompress(ByteView frame, std::size_t max_bytes);

}  // namespace crumple::protocol
