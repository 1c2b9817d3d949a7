#pragma once

#include <filesystem>
#include <string>

#include "sim/dynamics/execution.h"

// What must come out the same on every machine. It uses nothing of the server, so that it builds for Windows too.
namespace crumple::testing {

/// Writes the logs of sandbox and of this many random scenes.
void record_corpus(const std::filesystem::path& folder, int random_scenes);
/// Adds those that take long: a derby in which every car is driven, and piles that are cut into cells.
void record_large_scenes(const std::filesystem::path& folder);

/// Simulates the log again. Returns what differed first, or nothing if every hash and snapshot is the same.
std::string first_difference(const std::filesystem::path& log, const sim::Execution& execution);

/// A line for each built-in scene, with the digests of its baked simulation data and of its looks.
std::string baked_digests();

}  // namespace crumple::testing
