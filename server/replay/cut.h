#pragma once

#include <filesystem>

#include "sim/dynamics/execution.h"
#include "sim/math/units.h"

namespace crumple::server {

/// Writes the ticks from `from` to `until` as a log that verifies alone. It simulates them, so it throws InputError,
/// and leaves `output` as it was, if the log does not have them, is of another revision or does not verify that far.
void cut_log(const std::filesystem::path& file, sim::Tick from, sim::Tick until, const std::filesystem::path& output,
             const sim::Execution& execution = {});

}  // namespace crumple::server
