#pragma once

#include <cstdint>
#include <string>

namespace crumple::testing {

/// Its commands come within this many ticks.
inline constexpr int kRandomSceneTicks = 90;

/// The TOML of a valid scene with every kind of entity and command. Half of the seeds take their sizes, masses, speeds
/// and settings from the edges of the stated ranges. A program that uses it compiles random_scene.cpp.
std::string random_scene(std::uint64_t seed);
/// Whether the seed is of that half.
constexpr bool is_at_limits(std::uint64_t seed) { return seed % 2 == 1; }

}  // namespace crumple::testing
