// Grids of 16-bit values in few bytes, without loss: about 5 bits a sample for terrain, and next to none for a map of
// surfaces.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace crumple::sim {

/// Each value is kept as its difference from the plane through the three before it: left, above, and above left.
/// A run of 32 differences is one byte that says how many bits each has, and then those bits, lowest first. The sign is
/// a difference's lowest bit.
std::vector<std::uint8_t> pack_grid(std::span<const std::uint16_t> values, std::size_t columns);

/// Throws InputError unless the bytes hold exactly this many values.
std::vector<std::uint16_t> unpack_grid(std::span<const std::uint8_t> bytes, std::size_t columns, std::size_t rows);

}  // namespace crumple::sim
