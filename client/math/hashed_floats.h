// Random numbers that a game's shader can repeat: 32-bit integers alone, as docs/guides/wrecks.md gives them.
#pragma once

#include <cstdint>

#include "client/math/vectors.h"

namespace crumple::client {

/// Four numbers from -1 to 1. The three indices are under 1,024, and the stream is under 4.
inline glm::vec4 hashed_floats(std::uint32_t seed, std::uint32_t x, std::uint32_t y, std::uint32_t z,
                               std::uint32_t stream) {
    // MurmurHash3's finaliser.
    const auto scramble = [](std::uint32_t bits) {
        bits = (bits ^ bits >> 16U) * 0x85ebca6bU;
        bits = (bits ^ bits >> 13U) * 0xc2b2ae35U;
        return bits ^ bits >> 16U;
    };
    const std::uint32_t bits = scramble(scramble(seed + 1) + (x | y << 10U | z << 20U | stream << 30U));
    return glm::vec4(bits & 255U, bits >> 8U & 255U, bits >> 16U & 255U, bits >> 24U) / 127.5F - 1.0F;
}

}  // namespace crumple::client
