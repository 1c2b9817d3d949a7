#include "sim/collision/packed_grid.h"

#include <array>
#include <bit>

#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

constexpr std::size_t kRunLength = 32;

// Sums wrap at 16 bits, and values outside the grid are 0.
std::uint16_t predicted_value(std::span<const std::uint16_t> values, std::size_t columns, std::size_t at,
                              std::size_t column) {
    const int left = column > 0 ? values[at - 1] : 0;
    if (at < columns) return static_cast<std::uint16_t>(left);
    return static_cast<std::uint16_t>(left + values[at - columns] - (column > 0 ? values[at - columns - 1] : 0));
}

}  // namespace

std::vector<std::uint8_t> pack_grid(std::span<const std::uint16_t> values, std::size_t columns) {
    std::vector<std::uint8_t> bytes;
    std::size_t column = 0;
    for (std::size_t first = 0; first < values.size(); first += kRunLength) {
        std::array<std::uint16_t, kRunLength> codes{};
        unsigned all_bits = 0;
        for (std::size_t at = first; at < std::min(first + kRunLength, values.size()); ++at) {
            const auto difference =
                static_cast<std::int16_t>(values[at] - predicted_value(values, columns, at, column));
            codes[at - first] = static_cast<std::uint16_t>(difference * 2 ^ difference >> 15);
            all_bits |= codes[at - first];
            if (++column == columns) column = 0;
        }
        const auto width = static_cast<std::uint8_t>(std::bit_width(all_bits));
        bytes.push_back(width);
        std::uint32_t pending = 0;
        int pending_bits = 0;
        for (const std::uint32_t code : codes) {
            pending |= code << pending_bits;
            for (pending_bits += width; pending_bits >= 8; pending_bits -= 8, pending >>= 8)
                bytes.push_back(static_cast<std::uint8_t>(pending));
        }
    }
    bytes.shrink_to_fit();
    return bytes;
}

std::vector<std::uint16_t> unpack_grid(std::span<const std::uint8_t> bytes, std::size_t columns, std::size_t rows) {
    constexpr const char* kWrongSize = "a height field's samples do not fit its size";
    require(bytes.size() >= columns * rows / kRunLength, kWrongSize);
    std::vector<std::uint16_t> values(columns * rows);
    std::size_t column = 0;
    for (std::size_t first = 0; first < values.size(); first += kRunLength) {
        require(!bytes.empty() && bytes[0] <= 16 && bytes.size() > bytes[0] * kRunLength / 8, kWrongSize);
        const int width = bytes[0];
        std::size_t next = 1;
        std::uint32_t pending = 0;
        int pending_bits = 0;
        for (std::size_t at = first; at < std::min(first + kRunLength, values.size()); ++at) {
            for (; pending_bits < width; pending_bits += 8) pending |= std::uint32_t{bytes[next++]} << pending_bits;
            const std::uint32_t code = pending & ((1U << width) - 1);
            pending >>= width;
            pending_bits -= width;
            values[at] = static_cast<std::uint16_t>(predicted_value(values, columns, at, column) +
                                                    (code >> 1 ^ (0 - (code & 1))));
            if (++column == columns) column = 0;
        }
        bytes = bytes.subspan(1 + bytes[0] * kRunLength / 8);
    }
    require(bytes.empty(), kWrongSize);
    return values;
}

}  // namespace crumple::sim
