// The values in an instance's state.
#pragma once

#include <cstdint>

namespace crumple::sim {

/// How much of an edge's strength is gone.
using Wear = std::uint16_t;
inline constexpr Wear kBroken = 0xffff;

enum class Detail : std::uint8_t { kHigh, kMedium, kLow };
constexpr Detail last_value(Detail) { return Detail::kLow; }

}  // namespace crumple::sim
