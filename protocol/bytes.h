#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace crumple::protocol {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

}  // namespace crumple::protocol
