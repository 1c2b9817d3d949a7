#pragma once

#include <cstdint>

namespace crumple::sim {

/// One named thing in a world, with any number of bodies. Ids count up from 0 in a scene's order and are never reused.
enum class EntityId : std::uint32_t { kNone = 0xffffffff };

/// How finely a breakable or a ragdoll is simulated.
enum class Detail : std::uint8_t { kHigh, kMedium, kLow };
constexpr Detail last_value(Detail) { return Detail::kLow; }

/// An index into the world's list of assets.
enum class AssetId : std::uint32_t {};

}  // namespace crumple::sim
