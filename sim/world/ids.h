#pragma once

#include <cstdint>

namespace crumple::sim {

/// One named thing in a world, with any number of bodies. Ids count up from 0 in a scene's order and are never reused.
enum class EntityId : std::uint32_t { kNone = 0xffffffff };

/// An index into the world's list of assets.
enum class AssetId : std::uint32_t {};

}  // namespace crumple::sim
